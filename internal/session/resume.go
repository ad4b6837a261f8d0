package session

import (
	"errors"
	"io"
	"net/http"
	"strings"
)

// maxFailedResumptions is how often in a row a stream may fail to be opened again, before its call is given up.
const maxFailedResumptions = 4

// resumed returns the SDK the outcome of its request for the rest of a stream. Left alone, it would forget where it
// was after a stream that brings no event, and would end every call of the connection when it gives up on one.
func (x *exchange) resumed(lastID string, response *http.Response, err error) (*http.Response, error) {
	if err == nil {
		if stream, ok := response.Body.(*events); ok {
			x.failures = 0
			stream.forSDK = []byte("id: " + lastID + "\n\n")
			return response, nil
		}
	}
	x.failures++
	status, answered := errors.AsType[*statusError](err)
	mayPass := err != nil && (!answered || status.passing() || status.code == http.StatusConflict)
	if mayPass && x.failures < maxFailedResumptions {
		return nil, err
	}
	// A stream without an id is the end of this call alone.
	header := http.Header{"Content-Type": {"text/event-stream"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(""))}, nil
}
