"""What secrets, names and addresses look like in text. In each pattern, the group `value` is the part to hide.

Every repetition that could be retried is bounded, so that the time is linear in the text.
"""

from __future__ import annotations

import ipaddress
import re
from itertools import pairwise

# The name must end in one of these, which spares --tokenizer and max_tokens.
_SECRET_WORD = (
    r"(?:token|secret|passw(?:or)?d|pass(?:phrase|code)|(?<![a-z])pass|[_-]pwd|credentials?|cookie|signature|jwt"
    r"|(?:api|access|secret|private|licen[cs]e|auth|wandb|ssh)[ _-]?key(?:_id)?|[._-]key|(?<![a-z])auth)"
)
_VALUE = r"""(?P<value>(?<=")[^"\n]{1,4000}(?=")|(?<=')[^'\n]{1,4000}(?=')|[^\s"'&<](?:(?!</)[^\s"'&]){0,4000})"""
SECRET_OPTION = re.compile(rf"(?i)-[\w-]{{0,40}}?{_SECRET_WORD}|--?key")
SECRET_ASSIGNMENT = re.compile(rf"(?is)[\w.-]{{0,60}}?{_SECRET_WORD}=(?P<value>.+)")

LABELLED_SECRETS = tuple(
    map(
        re.compile,
        (
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<value>(?:[^-]|-(?!----)){1,10000})",
            rf"(?i)(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token))[ \t]+{_VALUE}",
            rf"(?i){_SECRET_WORD}[\"']?[ \t]{{0,8}}(?:=>?|:(?!:))[ \t]{{0,8}}[\"']?{_VALUE}",
            rf"(?i)(?<![\w-])--?[\w-]{{0,40}}?{_SECRET_WORD}[ \t]+[\"']?(?!-){_VALUE}",
            rf"(?i){_SECRET_WORD}[ \t]+is:?[ \t]+[\"']?(?=\S{{6}})(?![a-z]{{1,11}}\b[^-]){_VALUE}",
            rf"(?i){_SECRET_WORD}[ \t]+[\"']?(?=\S{{8}})(?=\S{{0,40}}\d)(?=\S{{0,40}}[a-z]){_VALUE}",
            rf"(?i){_SECRET_WORD}(?: \.{{3,80}} | {{0,40}}\| {{0,40}}|>){_VALUE}",
            r"\b(?:sshpass -p ?|mysql\w{0,8} [^\n]{0,80}?-p)'?(?P<value>[^\s']{1,400})",
            r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{1,400})@",
            r"://(?P<value>[\w-]{20,400})@",
            r"(?<!\S)(?:-u|--user)[ =]'?[\w.@-]{1,60}:(?P<value>[^\s']{1,400})",
            r"[?&](?:sig|key|code)=(?P<value>[^\s&\"']{8,2000})",
            r"(?<![\w-])(?P<value>(?:gh[pousr]_|github_pat_|glpat-|hf_|sk-|[sr]k_live_|xox[abprs]-|pypi-|AIza|npm_)"
            r"(?=[\w-]{0,200}[A-Z\d])[\w-]{16,400}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,4000}\.[\w.-]{8,4000})",
            r"hooks\.slack\.com/services/(?P<value>[\w/]{10,200})",
        ),
    )
)
# A long word with no label. `looks_random` decides.
LONG_WORD = re.compile(r"(?<![\w+])(?P<value>[A-Za-z0-9+]{20,4000})(?![\w+])")
# A line of `env` or `export -p`, and the same inside a command line or one of Python's dictionaries.
VARIABLES = tuple(
    map(
        re.compile,
        (
            r"(?m)^(?:\+* ?(?:export|declare -x) )?(?P<name>[A-Z_][A-Za-z0-9_]{2,80}|\w{2,8}_proxy)="
            r"(?!.{0,4000} (?:[A-Z_]{3,80}=|\./|-|python|srun|mpirun))(?P<value>\S.*)$",
            rf"(?<![\w.$-])(?P<name>[A-Z][A-Z0-9_]{{2,80}})=[\"']?{_VALUE}",
            rf"(?P<quote>[\"'])(?P<name>[A-Z][A-Z0-9_]{{2,80}})(?P=quote): ?[\"']{_VALUE}",
        ),
    )
)
SMALL_NUMBER = re.compile(r"[-+]?(?:\d{1,5}|\d*[.,]\d+(?:e[-+]?\d+)?)[,;]?", re.IGNORECASE)

_NAME = r"(?P<value>[A-Za-z][\w.-]{0,62}\w)"
USERS = tuple(
    map(
        re.compile,
        (
            rf"(?<![\w.])/(?:(?:global|gpfs|nfs|lustre|mnt|export)/)?(?:home\d?|homes|[Uu]sers)/(?:[a-z]/)?{_NAME}",
            rf"\b[A-Z]:\\{{1,2}}Users\\{{1,2}}{_NAME}",
            rf"(?i)\b(?:user(?:_?name|id)?|logname|user/group)(?:=|: ){_NAME}",
            rf"(?i)(?:\buid=\d+\(|logged in as:? |--user(?:name)?[ =]|\baccount(?:=|: )){_NAME}",
            rf"(?m)^[-dl][-rwxsStT]{{9}}\S? +\d+ {_NAME}",
            rf"(?<![\w.-]){_NAME}@[A-Za-z][\w.-]{{1,60}}(?::[~/]| [\w~.-]{{1,60}}\][$#])",
        ),
    )
)
HOSTS = tuple(
    map(
        re.compile,
        (
            rf"(?i)\b(?:host(?:_?name)?|nodelist|batchhost|nodename)(?:=|: )(?=[\w.-]{{0,62}}\d){_NAME}",
            rf"(?i)(?:\bhostname(?:=|: )|--(?:host(?:name)?|server|master[_-]addr|nodelist|exclude)[ =]){_NAME}",
            r"\b(?:[Rr]unning on|(?:on|from) (?:node|host|processor)):? (?!cuda|sm_|[gc]pu\d\b|[ahv]100)"
            rf"(?=[a-z][a-z-]{{0,30}}\d\w){_NAME}",
            rf"(?m)^\[{_NAME}:\d{{2,7}}\]",
            rf"\b\d{{4,5}}@{_NAME}",
            r"(?<![\w./-])(?P<value>[a-z][a-z-]{1,30}\d{1,6}):\d{4,5}\b",
            rf"(?<![\w.-]){_NAME}:\d+:\d+ \[\d+\] ",
            rf"\*\*\* (?:JOB|STEP) [\d.]+ ON {_NAME}",
            rf"srun: error: {_NAME}: tasks? ",
            rf" Pid +\d+ on +{_NAME} device ",
            rf"MPI startup\(\): \d+ +\d+ +{_NAME}",
            rf"\d\d:\d\d:\d\d {_NAME} kernel: ",
            rf"\w@{_NAME}(?::[~/]| [\w~.-]{{1,60}}\][$#])",
        ),
    )
)
SACCT_COLUMNS = {"user": "user", "group": "user", "account": "user", "nodelist": "host"}
_DOMAIN = (
    r"(?:[a-z0-9][a-z0-9-]{0,62}\.){1,8}(?:edu|gov|mil|org|com|net|local|internal|cluster|lan|corp|example"
    r"|de|fr|ch|uk|nl|se|fi|no|dk|it|es|at|be|eu|cn|jp|kr|au|ca|br)"
)
EMAIL = re.compile(r"(?<![\w.+-])(?P<value>[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,20})(?![\w-])")
# Without a scheme, a name of two parts could as well be code, such as self.net.
DOMAINS = (
    re.compile(r"://(?:[^\s/@]{1,500}@)?(?P<value>[A-Za-z][\w.-]{1,250})"),
    re.compile(rf"(?<![\w.-])(?P<value>[a-z0-9][a-z0-9-]{{0,62}}\.{_DOMAIN})(?![\w(-]|\.\w)"),
)
PUBLIC_DOMAIN = re.compile(r"(?:.*\.)?(?:nvidia\.com|pytorch\.org|github\.com|huggingface\.co|valgrind\.org)|localhost")
NETWORK_ADDRESSES = (
    re.compile(r"(?<![\w.])(?P<value>\d{1,3}(?:\.\d{1,3}){3})(?!\.?\w)"),
    re.compile(r"(?i)(?<![\w:])(?P<value>[0-9a-f]{4}(?::[0-9a-f]{0,4}){2,7}|[0-9a-f]{2}(?::[0-9a-f]{2}){5})(?![\w:])"),
)
# Before four numbers, this makes them a version.
VERSION_LABEL = re.compile(
    r"(?i)(?:version|\b(?:lib)?(?:cu[a-z]{2,8}|nv[\w-]{2,30}|nccl|tensorrt)\d{0,2})[ =/:-]{1,3}$"
)
UUID = re.compile(r"(?i)(?<![0-9a-f])(?P<value>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
SERIALS = re.compile(
    r"(?i)(?:(?:serial(?: number)?|GPU PDI) {0,60}: {0,4}|<(?:serial|pdi|chassis_serial_number)>"
    r"|(?<![\w.])(?=[01]\d{12}\b(?: ?[,;\t]|$)))(?P<value>\w{6,40})",
    re.MULTILINE,
)
# In nvidia-smi's table, query, XML, pmon and CSV, and in Xid lines.
PROCESS_NAMES = tuple(
    map(
        re.compile,
        (
            r"(?m)\| +\d+ +(?:\S+ +\S+ +)?\d+ +[CGM](?:\+[CG])? +(?P<value>\S[^|\n]{0,200}?) +(?:\d+MiB|N/A) *\|",
            r"Type {1,60}: [CGM+]{1,3}\s{1,80}Name {1,60}: (?P<value>[^\n]{1,4000})",
            r"<process_name>(?P<value>[^<\n]{1,4000})",
            r"(?m)^ +\d+ +\d+ +[CG](?:\+G)?(?: +(?:\d+|-)){4,9} +(?P<value>[^\s\d-][^\n]{0,200})$",
            r"(?m)(?:^|, )\d+, (?P<value>/[^,\n]{1,4000}|[a-z][\w.:-]{1,60}), \d+ MiB",
            r"pid=\S{1,20}, name=(?P<value>[^,\n]{1,200})",
        ),
    )
)


def looks_random(word: str) -> bool:
    """A key in hex or base64, and not a long name in camel case or a number."""
    kinds = [0 if letter.isdigit() else 1 if letter.isupper() else 2 for letter in word]
    if re.fullmatch(r"[0-9a-fA-F]{32,}", word):
        return len(set(kinds)) > 1
    return len(set(kinds)) == 3 and sum(one != other for one, other in pairwise(kinds)) > 0.45 * len(word)


def is_network_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return len(text) == 17 and text.count(":") == 5
    return not (address.is_loopback or address.is_unspecified)
