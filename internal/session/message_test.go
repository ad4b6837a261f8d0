package session

import (
	"errors"
	"strings"
	"testing"
)

func TestDecodeQuotesNoSecret(t *testing.T) {
	const secret = "s3cret-0123456789-0123456789-0123456789-0123456789"
	for name, body := range map[string]string{
		"code of another type":  `{"jsonrpc":"2.0","id":1,"error":{"code":"SECRET"}}`,
		"error of another type": `{"jsonrpc":"2.0","id":1,"error":"SECRET"}`,
		"repeated result":       `{"jsonrpc":"2.0","id":1,"result":"SECRET","result":"SECRET"}`,
		"cut short":             `{"jsonrpc":"2.0","id":1,"result":"SECRET`,
	} {
		_, err := decodeAll([]byte(strings.ReplaceAll(body, "SECRET", secret)))
		if !errors.Is(err, errInvalid) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%s: got %v, want an invalid message that is not quoted", name, err)
		}
	}
}
