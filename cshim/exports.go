package main

/*
#include "gobridge.h"

char **bridge_environ(void);
void bridge_notify(void (*notify)(void *), uintptr_t context);
*/
import "C"

import (
	"bytes"
	"syscall"
	"time"
	"unsafe"

	"github.com/skills-fs/skills-fs/cshim/internal/bridge"
)

// borrowed is the host's memory, which is valid until the function returns.
func borrowed(p unsafe.Pointer, size C.size_t) []byte {
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), size)
}

func lent(b []byte) (*C.char, C.size_t) {
	if len(b) == 0 {
		return nil, 0
	}
	return (*C.char)(unsafe.Pointer(&b[0])), C.size_t(len(b))
}

func status(live func() bool) (code C.int) {
	defer bridge.Survive(func(any) { code = C.int(syscall.EIO) })
	if live() {
		return 0
	}
	return C.int(syscall.EBADF)
}

func environment() (variables []string) {
	for p := C.bridge_environ(); p != nil && *p != nil; p = (**C.char)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(p))) {
		variables = append(variables, C.GoString(*p))
	}
	return variables
}

//export bridgeRead
func bridgeRead(fs C.sfs_handle, path unsafe.Pointer, pathSize C.size_t, buffer unsafe.Pointer, capacity C.size_t) (size C.int64_t) {
	defer bridge.Survive(func(any) { size = -1 })
	return C.int64_t(bridge.Read(bridge.Handle(fs), string(borrowed(path, pathSize)), borrowed(buffer, capacity)))
}

//export bridgeStart
func bridgeStart(queue, target C.sfs_handle, op, args *C.char, data unsafe.Pointer, size C.size_t) C.sfs_handle {
	defer bridge.Survive(func(any) {})
	name := C.GoString(op)
	if bridge.ReadsEnvironment(bridge.Handle(target), name) {
		bridge.AdoptEnvironment(environment())
	}
	return C.sfs_handle(bridge.Start(bridge.Handle(queue), bridge.Handle(target), name, []byte(C.GoString(args)), bytes.Clone(borrowed(data, size))))
}

//export bridgeWait
func bridgeWait(source C.sfs_handle, timeoutMs C.int, out *C.sfs_message) (count C.int) {
	defer bridge.Survive(func(any) { count = -1 })
	m, live := bridge.Wait(bridge.Handle(source), time.Duration(timeoutMs)*time.Millisecond)
	switch {
	case !live:
		return -1
	case m == nil:
		return 0
	}
	out.kind, out.code, out.host = C.int32_t(m.Kind), C.int32_t(m.Code), C.uint64_t(m.Host)
	out.id, out.cause = C.sfs_handle(m.ID), C.sfs_handle(m.Cause)
	out.json, out.json_size = lent(m.JSON)
	out.data, out.data_size = lent(m.Data)
	return 1
}

//export bridgeQueue
func bridgeQueue(notify unsafe.Pointer, context C.uintptr_t) C.sfs_handle {
	if notify == nil {
		return C.sfs_handle(bridge.NewQueue(nil))
	}
	return C.sfs_handle(bridge.NewQueue(func() { C.bridge_notify((*[0]byte)(notify), context) }))
}

//export bridgeAnswer
func bridgeAnswer(request C.sfs_handle, code C.int, data unsafe.Pointer, size C.size_t) C.int {
	return status(func() bool {
		return bridge.Answer(bridge.Handle(request), syscall.Errno(code), bytes.Clone(borrowed(data, size)))
	})
}

//export bridgeCancel
func bridgeCancel(call C.sfs_handle) C.int {
	return status(func() bool { return bridge.Cancel(bridge.Handle(call)) })
}

//export bridgeRelease
func bridgeRelease(handle C.sfs_handle) C.int {
	return status(func() bool { return bridge.Release(bridge.Handle(handle)) })
}

//export bridgeHandles
func bridgeHandles() C.size_t { return C.size_t(bridge.Handles()) }
