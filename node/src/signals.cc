#include "signals.h"

#include <signal.h>
#include <uv.h>

#include <mutex>

// libuv installs its SIGCHLD handler afresh for each child, with no event to tell of
// it, unless some loop already watches that signal. This one is never run or closed.
static void PinChildHandler() {
  static uv_loop_t loop;
  static uv_signal_t watcher;
  if (uv_loop_init(&loop) == 0 && uv_signal_init(&loop, &watcher) == 0) {
    uv_signal_start(&watcher, [](uv_signal_t *, int) {}, SIGCHLD);
  }
}

void ProtectGoStacks() {
  static std::once_flag pinned;
  std::call_once(pinned, PinChildHandler);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
        action.sa_handler != SIG_IGN && !(action.sa_flags & SA_ONSTACK)) {
      action.sa_flags |= SA_ONSTACK;
      sigaction(number, &action, nullptr);
    }
  }
}
