package httpstatus_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/httpstatus"
)

func TestOf(t *testing.T) {
	for err, want := range map[error]int{
		nil:                                http.StatusOK,
		fs.ErrNotExist:                     http.StatusNotFound,
		context.DeadlineExceeded:           http.StatusGatewayTimeout,
		errors.New("the provider's own"):   http.StatusBadGateway,
		vfs.Errorf(syscall.EAGAIN, "held"): http.StatusLocked,
		vfs.Errorf(syscall.EMLINK, "many"): http.StatusInternalServerError,
	} {
		assert.Equal(t, want, httpstatus.Of(err), err)
	}
}

func ExampleOf() {
	fmt.Println(httpstatus.Of(vfs.Errorf(syscall.EFBIG, "too large")))
	// Output: 413
}
