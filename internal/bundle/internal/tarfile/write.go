package tarfile

import (
	"archive/tar"
	"cmp"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Member is a file of an archive, or a directory if its name ends in a slash.
type Member struct {
	Name       string
	Mode, Size int64
	// Data is the content, unless Copy is set to write it.
	Data []byte
	Copy func(io.Writer) error
}

// Write makes an archive, compressed with gz, zstd or nothing. It compresses for
// speed: most of the bytes are compressed already.
func Write(w io.Writer, compression string, members []Member) error {
	return write(w, compression, slices.Values(members))
}

func write(w io.Writer, compression string, members iter.Seq[Member]) (err error) {
	var compressor io.WriteCloser
	switch compression {
	case "gz":
		compressor, err = gzip.NewWriterLevel(w, gzip.BestSpeed)
	case "zstd":
		compressor, err = zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	if err != nil {
		return err
	}
	if compressor != nil {
		w = compressor
		defer func() { err = cmp.Or(err, compressor.Close()) }()
	}
	archive := tar.NewWriter(w)
	for m := range members {
		// The header holds nothing of this machine or this moment. Its type follows from the name.
		header := &tar.Header{Name: m.Name, Mode: m.Mode, Size: m.Size, ModTime: time.Unix(0, 0), Format: tar.FormatGNU}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if m.Copy != nil {
			err = m.Copy(archive)
		} else {
			_, err = archive.Write(m.Data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
