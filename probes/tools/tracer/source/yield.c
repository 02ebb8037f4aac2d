// CUPTI serves one client, and does not tell the first when a second takes over: the second would be handed our
// buffers. So the calls with which a client begins are diverted, to let us leave first.
#include "tracer.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DIVERTED_COUNT = 5 };
static const char *const DIVERTED[DIVERTED_COUNT] = {"cuptiActivityRegisterCallbacks", "cuptiActivityEnable",
    "cuptiActivityRegisterTimestampCallback", "cuptiActivitySetAttribute", "cuptiFinalize"};
// None takes more than three arguments, and all are integers or pointers.
typedef CUptiResult entry(void *, void *, void *);
static entry *originals[DIVERTED_COUNT];
static void (*leave)(void);

#define DETOUR(index)                                                                                              \
  static CUptiResult detour##index(void *first, void *second, void *third) {                                       \
    leave();                                                                                                       \
    return originals[index](first, second, third);                                                                 \
  }
DETOUR(0) DETOUR(1) DETOUR(2) DETOUR(3) DETOUR(4)
static entry *const DETOURS[DIVERTED_COUNT] = {detour0, detour1, detour2, detour3, detour4};

static int protection_at(const struct dl_phdr_info *object, uintptr_t address, uintptr_t page_bytes) {
  int protection = 0;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
    if (part->p_type == PT_GNU_RELRO && address >= start && address < (end & -page_bytes)) return PROT_READ;
    if (part->p_type == PT_LOAD && address >= start && address < end)
      protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) | (part->p_flags & PF_X ? PROT_EXEC : 0);
  }
  return protection;
}

static void overwrite(const struct dl_phdr_info *object, uintptr_t *place, uintptr_t value) {
  uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
  void *page = (void *)((uintptr_t)place & -page_bytes);
  int protection = protection_at(object, (uintptr_t)place, page_bytes);
  if (!protection || mprotect(page, page_bytes, protection | PROT_WRITE)) return;
  *place = value;
  mprotect(page, page_bytes, protection);
}

static uintptr_t dynamic_entry(const struct dl_phdr_info *object, ElfW(Sxword) tag, bool is_address) {
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    if (part->p_type != PT_DYNAMIC) continue;
    for (const ElfW(Dyn) *item = (void *)(object->dlpi_addr + part->p_vaddr); item->d_tag; item++)
      if (item->d_tag == tag)
        return item->d_un.d_ptr + (is_address && item->d_un.d_ptr < object->dlpi_addr ? object->dlpi_addr : 0);
  }
  return 0;
}

// For libraries that are already bound to CUPTI, as PyTorch's are.
static void divert_imports(const struct dl_phdr_info *object) {
  const ElfW(Rela) *imports = (void *)dynamic_entry(object, DT_JMPREL, true);
  size_t count = imports ? dynamic_entry(object, DT_PLTRELSZ, false) / sizeof *imports : 0;
  for (size_t at = 0; at < count; at++) {
    uintptr_t *slot = (uintptr_t *)(object->dlpi_addr + imports[at].r_offset);
    for (int index = 0; index < DIVERTED_COUNT; index++)
      if (originals[index] && *slot == (uintptr_t)originals[index]) overwrite(object, slot, (uintptr_t)DETOURS[index]);
  }
}

// For those that bind later or use dlsym, as JAX does.
static void divert_exports(const struct dl_phdr_info *object) {
  for (int index = 0; index < DIVERTED_COUNT; index++) {
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    if (originals[index] && protection_at(object, (uintptr_t)originals[index], 1) &&
        dladdr1(originals[index], &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
      overwrite(object, (uintptr_t *)&symbol->st_value, (uintptr_t)DETOURS[index] - object->dlpi_addr);
  }
}

static int divert(struct dl_phdr_info *object, size_t size, void *cupti_object) {
  (void)size;
  if (protection_at(object, (uintptr_t)originals[0], 1)) *(struct dl_phdr_info *)cupti_object = *object;
  else divert_imports(object);
  return 0;
}

void yield_to_other_clients(void *library, void (*before)(void)) {
  struct dl_phdr_info cupti_object = {0};
  leave = before;
  for (int index = 0; index < DIVERTED_COUNT; index++) originals[index] = dlsym(library, DIVERTED[index]);
  dl_iterate_phdr(divert, &cupti_object);
  divert_exports(&cupti_object);
}
