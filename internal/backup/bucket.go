package backup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// partSize is what an upload holds in memory. S3 takes 10,000 parts.
const partSize = 16 << 20

// bucket is a store that speaks S3.
type bucket struct {
	client *minio.Client
	// prefix is empty, or ends in a slash.
	name, prefix, query string
}

// parseBucket reads s3://bucket/prefix?endpoint=URL&region=NAME. Its errors quote nothing, since a URL may have been given a secret.
func parseBucket(text string) (b bucket, _ error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Scheme != "s3" || u.Host == "" || u.Port() != "":
		return b, errors.New("give a path, or s3://bucket/prefix with the server in ?endpoint=")
	case u.User != nil:
		return b, errors.New("it holds credentials, which belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	query := u.Query()
	server := cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	region := cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	if query.Del("endpoint"); len(query) > 1 || len(query) == 1 && !query.Has("region") {
		return b, errors.New("only endpoint and region can follow its question mark")
	}
	if !strings.Contains(server, "://") {
		server = "https://" + server
	}
	endpoint, err := url.Parse(server)
	if err != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return b, errors.New("its endpoint is not a server's URL, such as https://s3.example.com:9000")
	}
	b = bucket{name: u.Host, prefix: strings.TrimPrefix(strings.Trim(u.Path, "/")+"/", "/"), query: u.RawQuery}
	b.client, err = minio.New(endpoint.Host, &minio.Options{Creds: usualCredentials(), Secure: endpoint.Scheme == "https", Region: region, MaxRetries: 4})
	return b, err
}

func usualCredentials() *credentials.Credentials {
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		sources = append(sources, &credentials.IAM{})
	}
	return credentials.NewChainCredentials(sources)
}

func (b bucket) location(name string) string {
	return (&url.URL{Scheme: "s3", Host: b.name, Path: "/" + b.prefix + name, RawQuery: b.query}).String()
}

func (b bucket) put(ctx context.Context, name string, content io.Reader) error {
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, -1, minio.PutObjectOptions{PartSize: partSize, SendContentMd5: true})
	return err
}

func (b bucket) get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	return content, err
}

func (b bucket) sizes(ctx context.Context) (map[string]int64, error) {
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, object.Err
		}
		sizes[strings.TrimPrefix(object.Key, b.prefix)] = object.Size
	}
	return sizes, ctx.Err()
}

func (b bucket) remove(ctx context.Context, name string) error {
	return b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
}
