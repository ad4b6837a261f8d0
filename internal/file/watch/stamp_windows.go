package watch

// stampOf never reports a file as settled: on Windows a program can set each of its times.
func stampOf(string) (s stamp, settled bool) { return stamp{}, false }
