package command

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAnAddressThatNobodyChoseGivesWay(t *testing.T) {
	other, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer other.Close()

	h := httpFlags{addr: other.Addr().String()}
	_, err = h.listen()
	require.Error(t, err)
	h.anyPort = true
	listener, err := h.listen()
	require.NoError(t, err)
	require.NoError(t, listener.Close())
}
