package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"terraform-provider-cargoship/internal/wait"
)

const (
	bucketName = "backups"
	// BucketKey is the only access key that a lab's bucket takes.
	BucketKey = "lab"
	// BucketSecret goes with it.
	BucketSecret = "bucket-marker-41d9"
	// BucketFiles is where the load balancer's machine keeps all that the bucket is sent.
	BucketFiles = "/var/lib/seaweedfs"
)

// StartBucket starts SeaweedFS on the load balancer's machine, and returns the URL of a bucket with this prefix.
func (l *Lab) StartBucket(ctx context.Context, prefix string) (string, error) {
	weed, err := Tool(ctx, "weed")
	if err != nil {
		return "", err
	}
	program, err := os.Open(filepath.Clean(weed))
	if err != nil {
		return "", err
	}
	defer program.Close()
	_, err = l.Exec(ctx, balancerHost, program, "sh", "-ec", `install -D /dev/stdin /opt/weed; mkdir -p "$1"
		systemd-run --unit=bucket -E AWS_ACCESS_KEY_ID="$2" -E AWS_SECRET_ACCESS_KEY="$3" /opt/weed server -dir="$1" -ip=127.0.0.1 -ip.bind=0.0.0.0 \
			-master.volumeSizeLimitMB=1024 -volume.max=32 -s3`, "sh", BucketFiles, BucketKey, BucketSecret)
	server := net.JoinHostPort(l.LoadBalancer, "8333")
	client, errClient := minio.New(server, &minio.Options{Creds: credentials.NewStaticV4(BucketKey, BucketSecret, ""), MaxRetries: 1})
	if err := errors.Join(err, errClient); err != nil {
		return "", err
	}
	err = wait.Until(ctx, 2*time.Minute, func(ctx context.Context) error { return client.MakeBucket(ctx, bucketName, minio.MakeBucketOptions{}) })
	return fmt.Sprintf("s3://%s/%s?endpoint=http://%s", bucketName, prefix, server), err
}
