"""Facts about a job and its network."""

from diagnose.probes.model.catalog.declare import declare

_ENDINGS = {
    "job.out_of_memory": (bool, "Slurm says that the job exceeded its host memory"),
    "job.step_failure": (str, "what srun says of the tasks that failed"),
    "job.time_limit": (bool, "Slurm says that the job reached its time limit"),
}

_RECORD = {
    "job.id": (str, "Slurm's number for the job"),
    "job.watched_cases": (str, "the cases of its steps that ran under `diagnose watch`, quoted for a shell"),
    "job.aborting_rank": (int, "the first rank that called MPI_Abort"),
    "job.array_id": (str, "for a task of an array, its id in the form 123_4"),
    "job.state": (str, "Slurm's word for its state, such as COMPLETED or TIMEOUT"),
    "job.reason": (str, "why it waits, in Slurm's word"),
    "job.node_list": (str, "its nodes, as Slurm abbreviates them"),
    "job.nodes": (int, "how many nodes it has"),
    "job.cpus": (int, "its CPUs, on all nodes"),
    "job.gpus": (int, "its GPUs, on all nodes"),
    "job.memory_bytes": (int, "its host memory, on all nodes"),
    "job.limit_s": (float, "its time limit"),
    "job.elapsed_s": (float, "how long it has run"),
    "job.cpu_s": (float, "the CPU time that accounting counted"),
    "job.cpu_share": (float, "that over the time of all its CPUs"),
    "job.task_memory_bytes": (int, "the most resident memory of any one task"),
    "job.used_memory_bytes": (int, "the sum of the tasks' peaks, in the step that used most"),
    "job.memory_share": (float, "that over its host memory"),
    "job.gpu_peak_share": (float, "the highest GPU utilisation that accounting sampled, over all its GPUs"),
    "job.gpu_memory_bytes": (int, "the most GPU memory that accounting sampled"),
}

_NCCL = {
    "nccl.version": (str, "the version in the NCCL log"),
    "nccl.network": (str, "the network that NCCL chose, such as Socket or IB"),
    "nccl.nodes": (int, "nodes that the NCCL log speaks of"),
    "nccl.ranks": (int, "ranks in its largest communicator"),
    "nccl.gpu_direct": (bool, "a connection between nodes uses GPUDirect RDMA"),
}

# Each rank may write a log of its own, and know only its own connections.
_NCCL_PEERS = {
    "nccl.peer_links": (int, "pairs of GPUs that NCCL joined by peer access"),
    "nccl.host_links": (int, "pairs that it joined through shared host memory"),
    "nccl.peer_refused": (bool, "the driver denied peer access between connected GPUs"),
    "nccl.peer_switched_off": (bool, "an NCCL_P2P_ variable forbids peer access"),
}

DECLARED = [
    *declare("job", _ENDINGS | _NCCL_PEERS, largest_wins=True),
    *declare("job", _RECORD | _NCCL),
]
