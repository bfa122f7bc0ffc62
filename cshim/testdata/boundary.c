/* What only a C program can show: its threads, its pointers, its environment and fork. */

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gobridge.h"

static sfs_handle fs;

/* Returns the reply's code, and stores the handle in it if there is a place. */
static int run(sfs_handle target, const char *op, const char *args, const void *data, size_t size, sfs_handle *opened) {
  sfs_message m;
  sfs_handle call = sfs_start(0, target, op, args, data, size);
  assert(sfs_wait(call, -1, &m) == 1 && m.kind == SFS_REPLY && m.id == call);
  if (opened && !m.code) *opened = strtoul(m.json + strlen("{\"handle\":"), NULL, 10);
  assert(sfs_release(call) == 0 && sfs_release(call) == EBADF);
  return m.code;
}

static void *write_and_read(void *number) {
  char path[32], args[64];
  unsigned char data[256], back[256];
  snprintf(path, sizeof path, "/tmp/%zu", (size_t)number);
  snprintf(args, sizeof args, "{\"path\":\"%s\"}", path);
  for (int round = 0; round < 50; round++) {
    for (int i = 0; i < 256; i++) data[i] = i + round;
    assert(run(fs, "write", args, data, sizeof data, NULL) == 0);
    assert(sfs_read(fs, path, strlen(path), NULL, 0) == 256);
    assert(sfs_read(fs, path, strlen(path), back, sizeof back) == 256 && !memcmp(data, back, 256));
  }
  return NULL;
}

static void post(void *semaphore) { sem_post(semaphore); }

int main(void) {
  sem_t notified;
  sem_init(&notified, 0, 0);
  sfs_handle queue = sfs_queue(post, &notified);

  setenv("SET_AFTER_LOADING", "/dev/null", 1);
  const char *config =
      "{\"auditLog\": \"$SET_AFTER_LOADING\", \"mounts\": [{\"path\": \"/tmp\", \"kind\": \"memory\"},"
      "{\"path\": \"/app\", \"kind\": \"api\", \"provider\": \"app\", \"read\": \"get\"}]}";
  char args[64];
  snprintf(args, sizeof args, "{\"queue\": %zu, \"providers\": {\"app\": 7}}", (size_t)queue);
  assert(run(0, "open", args, config, strlen(config), &fs) == 0);

  pthread_t threads[8];
  for (size_t i = 0; i < 8; i++) assert(pthread_create(&threads[i], NULL, write_and_read, (void *)i) == 0);
  for (size_t i = 0; i < 8; i++) pthread_join(threads[i], NULL);

  sfs_message m;
  sfs_handle call = sfs_start(0, fs, "read", "{\"path\": \"/app\"}", NULL, 0);
  while (sem_wait(&notified)) assert(errno == EINTR);
  assert(sfs_wait(queue, 0, &m) == 1 && m.kind == SFS_REQUEST && m.host == 7 && m.cause == call);
  assert(sfs_answer(m.id, 0, "a\0b", 3) == 0 && sfs_answer(m.id, 0, NULL, 0) == EBADF);
  assert(sfs_wait(call, -1, &m) == 1 && !m.json && m.data_size == 3 && !memcmp(m.data, "a\0b", 3));
  assert(sfs_cancel(call) == 0 && sfs_cancel(call) == EBADF);

  assert(run(fs, NULL, NULL, NULL, 0, NULL) == EINVAL);
  assert(sfs_read(fs, NULL, 0, NULL, 0) == -1);
  assert(sfs_wait(queue, 0, NULL) == -1 && sfs_wait(queue, 1, &m) == 0 && sfs_wait(call, -1, &m) == -1);

  int status;
  if (fork() == 0) _exit(sfs_start(0, fs, "list", NULL, NULL, 0) || sfs_release(fs) != EBADF);
  assert(wait(&status) > 0 && status == 0);

  assert(run(fs, "close", NULL, NULL, 0, NULL) == 0 && run(fs, "list", NULL, NULL, 0, NULL) == EBADF);
  assert(sfs_release(queue) == 0 && sfs_handles() == 0);
  printf("checked");
  return 0;
}
