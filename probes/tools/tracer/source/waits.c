// Samples whether the threads that feed the GPU are blocked on a file. CUPTI does not see system calls.
#include "tracer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_THREADS 4
// A sample that is late stands for no more than this.
#define LONGEST_SAMPLE_NS 20000000

static const struct { long number; const char *name; bool takes_descriptor; } FILE_CALLS[] = {
    {SYS_read, "pread", true},   {SYS_pread64, "pread", true},   {SYS_readv, "pread", true},
    {SYS_write, "write", true},  {SYS_pwrite64, "write", true},  {SYS_writev, "write", true},
    {SYS_fsync, "fsync", false}, {SYS_fdatasync, "fsync", false}, {SYS_msync, "msync", false},
    {SYS_openat, "open", false}, {SYS_newfstatat, "stat", false}, {SYS_close, "close", false}};
static uint32_t threads[MOST_THREADS];

// Needs the lock.
void waits_follow(uint32_t thread) {
  for (int slot = 0; slot < MOST_THREADS && threads[slot] != thread; slot++)
    if (!threads[slot]) {
      threads[slot] = thread;
      return;
    }
}

// The file reads "running", or the call's number and arguments: "74 0x21 ...".
static const char *file_call_of(uint32_t thread) {
  char path[64], text[64] = "", *rest;
  snprintf(path, sizeof path, "/proc/self/task/%u/syscall", thread);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  long number = strtol(text, &rest, 10);
  for (size_t at = 0; length > 0 && rest != text && at < sizeof FILE_CALLS / sizeof *FILE_CALLS; at++) {
    if (FILE_CALLS[at].number != number) continue;
    // A pipe or a socket is no storage.
    struct stat status;
    bool on_storage =
        !FILE_CALLS[at].takes_descriptor || (!fstat(strtol(rest, NULL, 16), &status) && S_ISREG(status.st_mode));
    return on_storage ? FILE_CALLS[at].name : NULL;
  }
  return NULL;
}

// True if a thread was waiting. The wait is taken to span the time between two samples.
bool waits_sample(void) {
  static uint64_t last_sample;
  uint64_t now = now_ns(), span = now - last_sample < LONGEST_SAMPLE_NS ? now - last_sample : LONGEST_SAMPLE_NS;
  last_sample = now;
  bool found = false;
  for (int slot = 0; slot < MOST_THREADS && threads[slot]; slot++) {
    const char *call = file_call_of(threads[slot]);
    if (!call) continue;
    found = true;
    output_lock();
    output_add((struct record){.kind = WAIT, .name = output_name(call), .lane = threads[slot], .start = now - span / 2,
                               .end = now + span / 2});
    output_unlock();
  }
  return found;
}
