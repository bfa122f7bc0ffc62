// gobridge.h for JavaScript; lib/native.js has the types. Each thread that loads the
// addon has one queue, which brings it every reply and every request.

#include <napi.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <unordered_set>

#include "gobridge.h"
#include "signals.h"

namespace {

using Arguments = const Napi::CallbackInfo &;

sfs_handle HandleOf(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }

struct Bytes {
  uint8_t *data = nullptr;
  size_t size = 0;

  explicit Bytes(Napi::Value value) {
    if (value.IsUndefined()) return;
    static uint8_t none;  // the library tells empty from absent
    auto array = value.As<Napi::Uint8Array>();
    size = array.ElementLength();
    data = size > 0 ? array.Data() : &none;
  }
};

// The fast path needs no instance, and a plain function is cheaper to call.
Napi::Value Read(Arguments args) {
  std::string path = args[1].As<Napi::String>();
  Bytes into(args[2]);
  size_t offset = std::min<size_t>(args[3].As<Napi::Number>().Uint32Value(), into.size);
  int64_t size = sfs_read(HandleOf(args[0]), path.data(), path.size(), into.data + offset, into.size - offset);
  return Napi::Number::New(args.Env(), size);
}

void Answer(Arguments args) {
  Bytes result(args[2]);
  sfs_answer(HandleOf(args[0]), args[1].As<Napi::Number>(), result.data, result.size);
}

class Bridge : public Napi::Addon<Bridge> {
 public:
  Bridge(Napi::Env env, Napi::Object exports) {
    exports["read"] = Napi::Function::New<Read>(env);
    exports["answer"] = Napi::Function::New<Answer>(env);
    exports["cancel"] = Napi::Function::New(env, [](Arguments args) { sfs_cancel(HandleOf(args[0])); });
    exports["release"] = Napi::Function::New(env, [](Arguments args) { sfs_release(HandleOf(args[0])); });
    exports["handles"] = Napi::Function::New(env, [](Arguments args) { return Napi::Number::New(args.Env(), sfs_handles()); });
    exports["protectGoStacks"] = Napi::Function::New(env, [](Arguments) { ProtectGoStacks(); });
    DefineAddon(exports, {
      InstanceMethod<&Bridge::Listen>("listen"),
      InstanceMethod<&Bridge::KeepAlive>("keepAlive"),
      InstanceMethod<&Bridge::Start>("start"),
      InstanceMethod<&Bridge::Take>("take"),
      InstanceMethod<&Bridge::Disown>("disown"),
    });
  }

 private:
  static void Ring(Napi::Env env, Napi::Function listener, Bridge *self, void *) {
    if (env == nullptr) return;
    self->rung_ = false;
    // This fails only in a thread that is ending, or with an exception for Node to report.
    napi_call_function(env, env.Undefined(), listener, 0, nullptr, nullptr);
  }
  using Bell = Napi::TypedThreadSafeFunction<Bridge, void, Ring>;

  Napi::Value Listen(Arguments args) {
    Napi::Env env = args.Env();
    bell_ = Bell::New(env, args[0].As<Napi::Function>(), "skills-fs", 0, 1, this);
    bell_.Unref(env);
    queue_ = sfs_queue(
        [](void *context) {
          auto *self = static_cast<Bridge *>(context);
          // Without the flag, a long run of synchronous calls would pile up a ring for each.
          if (!self->rung_.exchange(true)) self->bell_.NonBlockingCall();
        },
        this);
    // Hooks run last to first, so the queue is silent before Node destroys the bell.
    env.AddCleanupHook([this] { End(); });
    return Napi::Number::New(env, queue_);
  }

  // A terminated worker runs no more JavaScript, so what it left open is closed here.
  void End() {
    sfs_release(queue_);
    for (sfs_handle handle : owned_) {
      sfs_handle call = sfs_start(0, handle, "close", R"({"timeoutMs":5000})", nullptr, 0);
      sfs_message reply;
      sfs_wait(call, -1, &reply);
      sfs_release(call);
    }
  }

  // The worker may be terminated before JavaScript has seen what it opened.
  void Own(const sfs_message &reply) {
    sfs_handle handle;
    if (opening_.erase(reply.id) && reply.json &&
        sscanf(std::string(reply.json, reply.json_size).c_str(), R"({"handle":%)" SCNuPTR, &handle) == 1) {
      owned_.insert(handle);
    }
  }

  void Disown(Arguments args) { owned_.erase(HandleOf(args[0])); }

  void KeepAlive(Arguments args) {
    if (args[0].As<Napi::Boolean>()) {
      bell_.Ref(args.Env());
    } else {
      bell_.Unref(args.Env());
    }
  }

  Napi::Value Start(Arguments args) {
    std::string op = args[1].As<Napi::String>(), json = args[2].As<Napi::String>();
    Bytes input(args[3]);
    sfs_handle target = HandleOf(args[0]);
    sfs_handle call = sfs_start(queue_, target, op.c_str(), json.c_str(), input.data, input.size);
    if (target == 0) opening_.insert(call);
    return Napi::Number::New(args.Env(), call);
  }

  Napi::Value Take(Arguments args) {
    Napi::Env env = args.Env();
    sfs_message m;
    if (sfs_wait(queue_, args[0].As<Napi::Number>(), &m) != 1) return env.Undefined();
    if (m.kind == SFS_REPLY) Own(m);
    auto number = [env](double n) { return Napi::Number::New(env, n); };
    // JavaScript builds an object much faster than the API can.
    Napi::Value message = args[1].As<Napi::Function>().Call({
        number(m.kind), number(m.code), number(m.id), number(m.cause), number(m.host),
        m.json ? Napi::String::New(env, m.json, m.json_size) : env.Undefined(),
        m.data ? Napi::Buffer<char>::Copy(env, m.data, m.data_size) : env.Undefined(),
    });
    if (m.kind == SFS_REPLY) sfs_release(m.id);
    return message;
  }

  Bell bell_;
  std::atomic<bool> rung_{false};
  sfs_handle queue_ = 0;
  std::unordered_set<sfs_handle> opening_, owned_;  // calls on the library, and what they opened
};

}  // namespace

NODE_API_ADDON(Bridge)
