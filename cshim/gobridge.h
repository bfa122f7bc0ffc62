/*
 * libgobridge: skills-fs for any language that can call C.
 *
 * HANDLES name everything: filesystems, files, calls, queues. They count up from 1
 * and are never reused. A stale one is EBADF, never a crash. Closing a filesystem
 * closes all that was opened on it.
 *
 * A CALL is an operation by name, with a JSON object of arguments and some bytes.
 * If it may wait it runs in the background and holds no thread. It ends in one SFS_REPLY:
 *
 *     sfs_handle call = sfs_start(0, fs, "read", "{\"path\":\"/hello\"}", NULL, 0);
 *     sfs_message m;
 *     while (sfs_wait(call, 50, &m) == 0) { ...look for signals... }
 *     ...use m...
 *     sfs_release(call);
 *
 * With a queue in place of the first 0, the reply comes from that queue instead.
 *
 * TEXT in JSON is UTF-8. A byte of a path or a name that is not is written as the
 * lone surrogate \udc80 to \udcff, in both directions. Times are microseconds since
 * 1970; a mode is the permission bits. Arguments with ? may be left out or null.
 *
 * ERRORS: a reply's code is an errno, and its JSON is then
 * {code: "ENOENT", op, path, message}. A bad configuration is EINVAL, and a
 * missing one ENOENT.
 *
 * OPERATIONS, by target. <data> is the bytes of the call or of its reply.
 *
 * Any handle that an operation gave
 *   close      Commits a file; stops a server; lets a filesystem's started actions
 *              finish, for at most {timeoutMs?: 30000}. The handle is stale even if
 *              it fails.
 * 0
 *   open       {file?, dir?, readonly?, profile?, logLevel?, queue?,
 *              providers?: {ID: host}} <configuration, if no file> -> {handle}
 *              With neither it is the demo. Warnings go to standard error.
 *   store      {backend?: BACKEND, queue?} -> {handle}
 *              A filesystem that is one backend, or else memory, and has no /sys.
 *              It has no reload, mount, unmount or serve.
 *   workspace  {root} -> {handle}               A toolkit on a folder of the host.
 *   settle     Waits for what sfs_release left closing. For the process's end.
 * Filesystem
 *   read       {path} -> <data>
 *   write      {path, append?, exclusive?, mode?} <data> -> <the action's result>
 *   stat, lstat {path} -> INFO
 *              INFO is {name, type: "file"|"dir"|"link", mode, size, mtime, atime,
 *              ctime, uid, gid, links, kind, action}.
 *   exists     {path} -> bool
 *   list       {path} -> [INFO]
 *   walk       {path} -> [INFO]                 All below it; each name is a real path.
 *   access     {path, mode}                     As access(2).
 *   space      {path} -> [total, free]
 *   readlink, realpath {path} -> string
 *   mkdir      {path, mode?, parents?}
 *   remove     {path, recursive?, force?}
 *   rename     {path, to, noReplace?}
 *   link       {path, to}                       Gives path the further name to.
 *   symlink    {path, target}
 *   truncate   {path, size}
 *   setattr    {path, mode?, uid?, gid?, atime?, mtime?}     Of a link, not its target.
 *   open       {path, flags: "r"|"w"|"a"|"x", with "+" or not, mode?} -> {handle}
 *   lock       {path, shared?, noWait?} -> {handle}          Close it to unlock.
 *   subscribe  {path, buffer?} -> {handle}
 *   shell      {dir?, env?} -> {handle}
 *   toolkit    {} -> {handle}
 *   reload     <a new configuration, or none to read it again> -> [keys that need
 *              a restart]
 *   mount      {mounts?: [as in a configuration], providers?: {ID: host},
 *              backends?: {PATH: BACKEND}}      All or none. They outlast reloads,
 *              and replace what an earlier mount put at the same path.
 *   unmount    {path}                           Only what mount added.
 *   serve      {mountpoint?, allowOther?, addr?, tlsCert?, tlsKey?, gzip?,
 *              allowedOrigins?, corsOrigins?, rateLimitRPS?, rateLimitBurst?,
 *              maxConnections?, maxRequestSize?} -> {handle, mountpoint, url}
 * File
 *   read       {size?, offset?} -> <data>       Up to size bytes (default 64 KiB),
 *              and none at the end. A stream gives at most one record.
 *              A size of -1 is all the rest, or a stream's whole next record.
 *   line       -> <data>                        One line with its end; none at the end.
 *   write      {offset?} <data>                 With no offset, both move the position.
 *   seek       {offset, whence?} -> position
 *   truncate   {size}
 *   stat       -> INFO
 *   sync
 *   commit     -> <the result of the last action>
 * Subscription
 *   next       -> {path, kind, isDir, origin}   EBADF once it is closed.
 * Shell
 *   exec       {script, args?} or {parts, values: [[word]]} (a template), and
 *              {dir?, env?, timeoutMs?} <stdin>
 *              -> {exitCode, stdoutSize, stopped?: why} <stdout, then stderr>
 *              A non-zero exit code is not an error.
 *   dir        -> string
 * Toolkit
 *   tools      -> [{name, description, inputSchema}]
 *   call       {name} <the tool's arguments, as JSON> -> {text, value, failed}
 *              failed is true for a job that failed. An error also has a toolCode,
 *              such as "PATH_OUT_OF_BOUNDS".
 *
 * PROVIDERS AND BACKENDS of the host are numbers of its own choosing ("host" above),
 * and need the filesystem to have a queue. Each use of one is an SFS_REQUEST there,
 * which the host ends with sfs_answer, from any thread and at any later time.
 *
 *   provider   {method: "call", action, intent: "read"|"list"|"write"}
 *              <params, a JSON object> -> <result>
 *   BACKEND is {host, readonly?, symlinks?}. Its paths start with "/", at its root.
 *   {method: "lstat", path} -> <{type, size?, mode?, mtime?}>, or ENOENT
 *   {method: "list", path}  -> <[the same, each with a name]>
 *   {method: "read", path}  -> <data>
 *   {method: "write", path, mode} <data>        Creates or replaces.
 *   {method: "mkdir", path, mode}
 *   {method: "remove", path}                    A file, a link or an empty folder.
 *   {method: "rename", path, to}
 *   {method: "symlink", path, target}, {method: "readlink", path} -> <target>
 *
 * A HOST WITH ONE THREAD gives its calls that same queue, and serves it while it
 * waits. A request that the awaited call caused, and that cannot be met at once, it
 * answers with EDEADLK, which the call then fails with.
 *
 * THE PROCESS. Every function may be called from any thread. No signal is taken
 * over, but a handler that the host installs must have SA_ONSTACK. The environment
 * is read afresh by open, reload, mount and workspace. The library cannot be
 * unloaded and keeps no process from exiting; close each filesystem first, or its
 * actions are cut short and its kernel mount is left dead. It does not survive fork
 * without exec: in such a child every function fails at once, sfs_start with 0.
 */
#ifndef GOBRIDGE_H
#define GOBRIDGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uintptr_t sfs_handle;

enum {
  SFS_REPLY = 1,    /* The call id has ended. Release or cancel it. */
  SFS_REQUEST = 2,  /* The request id is for the host. Answer it. */
  SFS_WITHDRAWN = 3 /* Nobody waits for the request id any more. Still answer it. */
};

/*
 * json and data are the library's own memory: read-only, not NUL-terminated, and NULL
 * if empty. They last until id is released, cancelled or answered, or its queue is
 * released. Nothing was copied to make data, so the host's copy is the only one.
 */
typedef struct {
  int32_t kind;
  int32_t code; /* of a reply: 0 or an errno */
  sfs_handle id;
  sfs_handle cause; /* of a request: the call that led to it, or 0 */
  uint64_t host;    /* of a request: whom it is for */
  const char *json;
  size_t json_size;
  const char *data;
  size_t data_size;
} sfs_message;

/*
 * Reads a whole file that is at hand, on this thread, and never waits. It returns the
 * size, and has filled buffer only if that is at most capacity: if not, try again with
 * more. It returns -1 for any other file and for any error; use the operation "read".
 */
int64_t sfs_read(sfs_handle fs, const char *path, size_t path_size, void *buffer, size_t capacity);

/*
 * Starts a call. args may be NULL, and nothing that is passed is kept. Whatever is
 * wrong comes as the reply, except that a stale queue gives 0.
 */
sfs_handle sfs_start(sfs_handle queue, sfs_handle target, const char *op, const char *args,
                     const void *data, size_t data_size);

/*
 * Takes the next message of a queue, or of a call that has none. It returns 1, or 0
 * after timeout_ms (which is for ever if negative), or -1 if source is or becomes stale.
 */
int sfs_wait(sfs_handle source, int timeout_ms, sfs_message *message);

/*
 * Makes a queue. Unless it is NULL, notify is called when the queue stops being empty,
 * on any thread and perhaps within sfs_start: have the host take messages until sfs_wait
 * gives 0. It must not wait or call this library, and is not called once sfs_release of
 * the queue returns.
 */
sfs_handle sfs_queue(void (*notify)(void *context), void *context);

/*
 * Ends a request with its result or, if code is an errno, with the reason as UTF-8.
 * It returns 0 or EBADF.
 */
int sfs_answer(sfs_handle request, int code, const void *data, size_t data_size);

/*
 * Gives up a call, ended or not, in place of sfs_release. A reply that has not been
 * taken never comes. What the call opened or locked is closed, and what it took from a
 * stream goes back: to the front if it read an open file, and else to the end. An
 * action that has started still runs to its end. It returns 0 or EBADF.
 */
int sfs_cancel(sfs_handle call);

/*
 * Lets go of any handle without waiting, as a finalizer must. A file drops its
 * unfinished payload, a filesystem closes in the background, and a queue cancels its
 * calls and fails its requests. It returns 0 or EBADF.
 */
int sfs_release(sfs_handle handle);

/* Counts the handles that are live, for finding leaks. */
size_t sfs_handles(void);

#ifdef __cplusplus
}
#endif

#endif
