package session

import (
	"errors"
	"strings"
	"testing"
)

func TestDecodeBodyQuotesNoSecret(t *testing.T) {
	const secret = "s3cret-0123456789-0123456789-0123456789-0123456789"
	for name, body := range map[string]string{
		"version of another type": `{"jsonrpc":["SECRET"],"id":1,"result":{}}`,
		"another version":         `{"jsonrpc":"SECRET","id":1,"result":{}}`,
		"method of another type":  `{"jsonrpc":"2.0","method":["SECRET"]}`,
		"code of another type":    `{"jsonrpc":"2.0","id":1,"error":{"code":"SECRET"}}`,
		"byte order mark":         "\ufeff" + `{"result":"SECRET","jsonrpc":"2.0","id":1}`,
		"cut short":               `{"jsonrpc":"2.0","id":1,"result":"SECRET`,
	} {
		_, err := decodeBody([]byte(strings.ReplaceAll(body, "SECRET", secret)))
		if !errors.Is(err, errInvalid) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%s: got %v, want an invalid message that is not quoted", name, err)
		}
	}
}
