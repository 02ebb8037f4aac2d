// The CUDA driver loads this library from CUDA_INJECTION64_PATH and calls InitializeInjection inside cuInit.
// Whatever fails here ends the tracing in silence: the program must never notice.
#include "tracer.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FLUSH_EVERY_NS 100000000
#define DEFAULT_LIMIT_BYTES 250000000
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct cupti cupti;
static const CUpti_ActivityKind KINDS[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
    CUPTI_ACTIVITY_KIND_JIT, CUPTI_ACTIVITY_KIND_OVERHEAD};
// Page faults are left out, since counting them slows the program.
static const CUpti_ActivityUnifiedMemoryCounterKind MANAGED_COUNTERS[] = {
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_THRASHING,
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_THROTTLING,
    CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_REMOTE_MAP};
// Held by whoever tells CUPTI to flush or stop. Never taken inside its callbacks.
static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;
static bool stopped;

static void *open_cupti(void) {
  // Two copies of CUPTI in one process lock each other out.
  static const char *const LOADED[] = {"libcupti.so.13", "libcupti.so.12"};
  void *library = NULL;
  for (size_t at = 0; !library && at < COUNT(LOADED); at++) library = dlopen(LOADED[at], RTLD_LAZY | RTLD_NOLOAD);
  if (!library && !(library = dlopen(CUPTI_LIBRARY, RTLD_LAZY))) return NULL;
#define LOOK_UP(name) if (!(cupti.name = dlsym(library, #name))) return NULL;
  CUPTI_FUNCTIONS(LOOK_UP)
  return library;
}

static void count_managed_memory(void) {
  CUpti_ActivityUnifiedMemoryCounterConfig counters[COUNT(MANAGED_COUNTERS)];
  for (size_t at = 0; at < COUNT(counters); at++)
    counters[at] = (CUpti_ActivityUnifiedMemoryCounterConfig){
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = MANAGED_COUNTERS[at],
        .enable = 1};
  header.counts_managed =
      cupti.cuptiActivityConfigureUnifiedMemoryCounter(counters, COUNT(counters)) == CUPTI_SUCCESS &&
      cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

static void note_state(enum state state) {
  size_t dropped = 0;
  if (state != REFUSED) cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
  output_lock();
  header.dropped += dropped;
  if (header.state == TRACING) header.state = state;
  output_write();
  output_unlock();
}

static void stop(enum state why) {
  // A forked child has our exit handler, but neither our thread nor a working CUPTI.
  if ((uint32_t)getpid() != header.pid) return;
  int programs_errno = errno;
  pthread_mutex_lock(&control);
  if (!stopped) {
    stopped = true;
    for (size_t at = 0; why != FINISHED && at < COUNT(KINDS); at++) cupti.cuptiActivityDisable(KINDS[at]);
    if (why != FINISHED && header.counts_managed)
      cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    // Buffers that do not come back went to a client whose arrival we missed.
    note_state(why == FINISHED && buffers_outstanding() ? YIELDED : why);
  }
  pthread_mutex_unlock(&control);
  errno = programs_errno;
}

static void finish(void) { stop(FINISHED); }
static void yield(void) { stop(YIELDED); }

// Both need a driver that has finished starting, which it has not while it runs InitializeInjection.
static bool complete_the_start(void) {
  if (!describe_devices()) return false;
  if (!header.counts_managed) count_managed_memory();
  return true;
}

static void *keep_flushing(void *unused) {
  decode_ignore_thread(syscall(SYS_gettid));
  bool started = false;
  uint64_t last_flush = now_ns(), last_wait = 0;
  while (header.state == TRACING) {
    // Closely only at first, and while files keep the program waiting.
    bool early = !started && now_ns() - header.start < 20ull * FLUSH_EVERY_NS;
    usleep(early || now_ns() - last_wait < 2 * FLUSH_EVERY_NS ? 500 : 10000);
    if (waits_sample()) last_wait = now_ns();
    pthread_mutex_lock(&control);
    if (!stopped && !started) started = complete_the_start();
    if (!stopped && now_ns() - last_flush >= FLUSH_EVERY_NS) {
      // A forced flush would return running kernels without their times.
      cupti.cuptiActivityFlushAll(0);
      note_state(TRACING);
      last_flush = now_ns();
    }
    pthread_mutex_unlock(&control);
  }
  stop(header.state);
  return unused;
}

static bool start_flushing(void) {
  // The program's signals must go to its own threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  bool started = !pthread_create(&thread, NULL, keep_flushing, NULL) && !pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

static void set_flag(CUpti_ActivityAttribute attribute) {
  cupti.cuptiActivitySetAttribute(attribute, &(size_t){sizeof(uint8_t)}, &(uint8_t){1});
}

static bool start(void) {
  void *library = open_cupti();
  if (!library) return false;
  uint32_t version = 0;
  cupti.cuptiGetVersion(&version);
  header.cupti_version = version;
  cupti.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  set_flag(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER);
  if (cupti.cuptiActivityRegisterCallbacks(buffer_requested, buffer_completed) != CUPTI_SUCCESS) return false;
  for (size_t at = 0; at < COUNT(KINDS); at++)
    if (cupti.cuptiActivityEnable(KINDS[at]) != CUPTI_SUCCESS && at == 0) return false;
  decode_skip_trivial_calls(library);
  count_managed_memory();
  yield_to_other_clients(library, yield);
  return true;
}

__attribute__((visibility("default"))) int InitializeInjection(void) {
  const char *folder = getenv("DIAGNOSE_TRACE_FOLDER"), *limit = getenv("DIAGNOSE_TRACE_LIMIT_BYTES");
  int programs_errno = errno;
  if (!header.pid && folder && output_open(folder, limit ? strtoull(limit, NULL, 10) : DEFAULT_LIMIT_BYTES)) {
    bool tracing = start();
    output_lock();
    waits_follow(syscall(SYS_gettid));
    output_add((struct record){
        .kind = OVERHEAD, .name = output_name("initialization"), .start = header.start, .end = now_ns()});
    output_unlock();
    note_state(tracing ? TRACING : REFUSED);
    if (tracing && (atexit(finish) || !start_flushing())) stop(REFUSED);
  }
  errno = programs_errno;
  return 1;
}
