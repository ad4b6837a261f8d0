package npm

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

const (
	largestTarball  = 2 << 30
	largestUnpacked = 8 << 30
)

// download writes a package's tarball to file. The lock has no address, and most registries use the same one.
func (r *registry) download(ctx context.Context, d state.Dependency, file *os.File) error {
	usual := fmt.Sprintf("%s%s/-/%s-%s.tgz", r.base(d.Name), d.Name, path.Base(d.Name), d.Version)
	usualErr := r.downloadFrom(ctx, usual, d, file)
	_, answered := errors.AsType[statusError](usualErr)
	if !answered && !errors.Is(usualErr, machine.ErrReplaced) {
		return usualErr
	}
	found, err := r.index(ctx, d.Name, shortIndex)
	if err != nil {
		return err
	}
	listed := found.Versions[d.Version].Dist.Tarball
	// A mirror may pass on the addresses of the public registry.
	if rest, isPublic := strings.CutPrefix(listed, "https://registry.npmjs.org/"); isPublic {
		listed = r.base(d.Name) + rest
	}
	switch listed {
	case "":
		return errors.New("the registry does not have this version")
	case usual:
		return usualErr
	}
	return r.downloadFrom(ctx, listed, d, file)
}

func (r *registry) downloadFrom(ctx context.Context, address string, d state.Dependency, file *os.File) error {
	hash, pinned, _ := parseIntegrity(d.Integrity) // the tree has been checked
	err := r.get(ctx, d.Name, address, "*/*", func(body io.Reader) error {
		hash.Reset()
		if err := file.Truncate(0); err != nil {
			return err
		}
		_, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(file, 0), hash), io.LimitReader(body, largestTarball))
		return err
	})
	if err == nil && !bytes.Equal(hash.Sum(nil), pinned) {
		return machine.ErrReplaced
	}
	return err
}

// unpack makes folder hold the files of a tarball. Like npm, it drops the first folder of each name, and passes
// over links, devices, and names that lead elsewhere. So no link exists that a later file could be written through.
func unpack(tarball io.Reader, folder string) error {
	if err := os.RemoveAll(folder); err != nil { // the package above may have bundled one of this name
		return err
	}
	archive, err := openArchive(tarball)
	if err != nil {
		return err
	}
	buffer := make([]byte, 64<<10)
	var total int64
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return os.MkdirAll(folder, 0o777)
		} else if err != nil {
			return fmt.Errorf("its tarball is damaged: %w", err)
		}
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) {
			continue
		}
		total += header.Size
		if total > largestUnpacked {
			return errors.New("it unpacks to more than 8 GiB")
		}
		mode := fs.FileMode(header.Mode)&0o111 | 0o666
		if err := writeFile(filepath.Join(folder, name), mode, archive, buffer); err != nil {
			return err
		}
	}
}

func openArchive(tarball io.Reader) (*tar.Reader, error) {
	buffered := bufio.NewReaderSize(tarball, 64<<10)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return tar.NewReader(buffered), nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("its tarball is damaged: %w", err)
	}
	return tar.NewReader(unzipped), nil
}

func writeFile(name string, mode fs.FileMode, content io.Reader, buffer []byte) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	file, err := os.OpenFile(name, flags, mode)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(name), 0o777) == nil {
		file, err = os.OpenFile(name, flags, mode)
	}
	if err != nil {
		return err
	}
	// Without the wrapper, the file would make a buffer of its own each time.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, buffer)
	return errors.Join(err, file.Close())
}
