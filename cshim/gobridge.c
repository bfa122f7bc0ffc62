//go:build cgo

/* A forked child has Go's memory and none of its threads, so it must not enter Go. */

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "_cgo_export.h"

static int forked;

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void watch_for_fork(void) { pthread_atfork(NULL, NULL, note_fork); }

int64_t sfs_read(sfs_handle fs, const char *path, size_t path_size, void *buffer, size_t capacity) {
  return forked ? -1 : bridgeRead(fs, (void *)path, path_size, buffer, capacity);
}

sfs_handle sfs_start(sfs_handle queue, sfs_handle target, const char *op, const char *args,
                     const void *data, size_t data_size) {
  return forked ? 0 : bridgeStart(queue, target, (char *)op, (char *)args, (void *)data, data_size);
}

int sfs_wait(sfs_handle source, int timeout_ms, sfs_message *message) {
  if (forked || !message) return -1;
  /* Go's collector looks at a pointer that is overwritten, and an old one is stale. */
  memset(message, 0, sizeof *message);
  return bridgeWait(source, timeout_ms, message);
}

sfs_handle sfs_queue(void (*notify)(void *context), void *context) {
  return forked ? 0 : bridgeQueue((void *)notify, (uintptr_t)context);
}

int sfs_answer(sfs_handle request, int code, const void *data, size_t data_size) {
  return forked ? EBADF : bridgeAnswer(request, code, (void *)data, data_size);
}

int sfs_cancel(sfs_handle call) { return forked ? EBADF : bridgeCancel(call); }

int sfs_release(sfs_handle handle) { return forked ? EBADF : bridgeRelease(handle); }

size_t sfs_handles(void) { return forked ? 0 : bridgeHandles(); }

extern char **environ;

char **bridge_environ(void) { return environ; }

void bridge_notify(void (*notify)(void *), uintptr_t context) { notify((void *)context); }
