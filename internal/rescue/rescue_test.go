package rescue_test

import (
	"errors"
	"testing"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

func TestPanicIsStatusError(t *testing.T) {
	for _, err := range []error{
		<-rescue.Go(func() error { panic("in a goroutine") }),
		rescue.Each([]int{1}, 1, func(int, int) error { panic("in a group") }),
	} {
		wrapped := &mcpclient.Error{Status: mcpclient.StatusDrift, Cause: err}
		if !errors.As(err, new(*rescue.Panic)) || mcpclient.StatusOf(wrapped) != mcpclient.StatusError {
			t.Errorf("got %v, with status %v", err, mcpclient.StatusOf(wrapped))
		}
	}
}
