package lab

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// unpackZip writes one member of an archive to target, as a program.
func unpackZip(target, archive, member string) error {
	r, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer r.Close()
	content, err := r.Open(member)
	if err != nil {
		return err
	}
	defer content.Close()
	return writeProgram(target, content)
}

// unpackTarGz writes one member of an archive to target, as a program.
func unpackTarGz(target, archive, member string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for r := tar.NewReader(plain); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return fs.ErrNotExist
		} else if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && path.Clean(header.Name) == member {
			return writeProgram(target, r)
		}
	}
}

func copyProgram(target, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return writeProgram(target, file)
}

func writeProgram(target string, content io.Reader) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
