package proc

import "testing"

func TestBatchCommandLine(t *testing.T) {
	got, err := batchCommandLine([]string{`C:\a b\x.cmd`, `a&b`, `%PATH%`, `say "hi"`, `dir\`, ``})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\a b\x.cmd" "a&b" "%%cd:~,%PATH%%cd:~,%" "say ""hi""" "dir\\" """`
	if err != nil || got != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
	if _, err := batchCommandLine([]string{"x.cmd", "a\ncalc"}); err == nil {
		t.Error("a line break was accepted")
	}
}
