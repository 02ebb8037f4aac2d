// The buffers that CUPTI fills. They are reused and zeroed away from the program's threads, and bounded in number.
#include "tracer.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define MOST_BUFFERS 256
#define LARGEST_BYTES (1 << 20)
#define SMALLEST_BYTES (8 << 10)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *spare[MOST_BUFFERS];
static int spare_count, made_count;

// CUPTI keeps a buffer for as long as one kernel in it is unfinished, so on a busy GPU only full buffers come back.
// One should therefore fill within a fraction of a second, or a killed program would lose more than its tail.
static size_t fitting_size(void) {
  static size_t size = SMALLEST_BYTES;
  static uint64_t last_request;
  uint64_t now = now_ns(), since = now - last_request;
  last_request = now;
  if (since < 10000000 && size < LARGEST_BYTES) size *= 2;
  for (; since > 90000000 && size > SMALLEST_BYTES; since /= 2) size /= 2;
  return size;
}

void CUPTIAPI buffer_requested(uint8_t **buffer, size_t *size, size_t *most_records) {
  int programs_errno = errno;
  pthread_mutex_lock(&lock);
  *buffer = spare_count ? spare[--spare_count] : NULL;
  if (!*buffer && made_count < MOST_BUFFERS) {
    // Not from malloc: the program's heap should look as it does without us.
    void *pages = mmap(NULL, LARGEST_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED) *buffer = pages, made_count++;
  }
  *size = *buffer ? fitting_size() : 0;
  *most_records = 0;
  pthread_mutex_unlock(&lock);
  errno = programs_errno;
}

void CUPTIAPI buffer_completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
  int programs_errno = errno;
  size_t dropped = 0;
  cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  output_lock();
  header.dropped += dropped;
  for (CUpti_Activity *activity = NULL;
       used && cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS;)
    decode(activity);
  output_unlock();
  if (buffer) {
    memset(buffer, 0, size);
    pthread_mutex_lock(&lock);
    if (spare_count < made_count) spare[spare_count++] = buffer;
    pthread_mutex_unlock(&lock);
  }
  errno = programs_errno;
}

bool buffers_outstanding(void) { return spare_count < made_count; }
