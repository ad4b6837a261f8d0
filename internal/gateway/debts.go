package gateway

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// debts are the answers that the client on stdio is owed.
type debts struct {
	mu      sync.Mutex
	settled sync.Cond
	open    map[jsonrpc.ID]*debt
	unsent  int // answers that are being written
}

type debt struct {
	cancelled bool   // so the client wants no answer
	batch     *batch // nil for a request that came alone
}

// A batch is answered as a whole.
type batch struct {
	left    int
	answers [][]byte
}

func newDebts() *debts {
	d := &debts{open: make(map[jsonrpc.ID]*debt)}
	d.settled.L = &d.mu
	return d
}

// incur notes the requests on a line, and the cancellations.
func (d *debts) incur(l line) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var whole *batch
	if l.isBatch {
		whole = new(batch)
	}
	for _, message := range l.messages {
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case !isRequest || d.open[request.ID] != nil:
		case request.Method == methodListen:
			// It lasts as long as the connection, so its answer cannot be waited for.
		case request.IsCall():
			d.open[request.ID] = &debt{batch: whole}
			if whole != nil {
				whole.left++
			}
		case request.Method == "notifications/cancelled":
			var params mcp.CancelledParams
			_ = json.Unmarshal(request.Params, &params) // the SDK reports bad ones
			if id, _ := jsonrpc.MakeID(params.RequestID); d.open[id] != nil {
				d.open[id].cancelled = true
			}
		}
	}
}

// pay sends an answer, unless it is no longer wanted or must wait for the rest of its batch.
func (d *debts) pay(id jsonrpc.ID, answer []byte, send func([]byte) error) (err error) {
	if due := d.take(id, answer); due != nil {
		err = send(due)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsent--
	if err != nil {
		clear(d.open) // nobody is listening
	}
	d.settled.Broadcast()
	return err
}

// take closes a debt, and returns what is now to be sent, or nil.
func (d *debts) take(id jsonrpc.ID, answer []byte) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsent++
	owed := d.open[id]
	delete(d.open, id)
	switch {
	case owed == nil:
		return answer
	case owed.batch != nil:
		return owed.batch.add(answer, !owed.cancelled)
	case owed.cancelled:
		return nil
	}
	return answer
}

// add returns the answer to the whole batch, once it has one.
func (b *batch) add(answer []byte, wanted bool) []byte {
	b.left--
	if wanted {
		b.answers = append(b.answers, answer)
	}
	if b.left > 0 || b.answers == nil {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(b.answers, []byte(",")), []byte("]"))
}

// await returns when nothing is owed.
func (d *debts) await() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.open)+d.unsent > 0 {
		d.settled.Wait()
	}
}
