// Command web is the lab's workload. With no arguments it answers every request on port 8080 with its hostname.
// "get URL" prints one answer, and "poll URL" prints a line for each of five requests a second.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	switch {
	case len(args) == 0:
		return serve(ctx)
	case len(args) == 2 && args[0] == "get":
		answer, err := get(ctx, args[1])
		if err == nil {
			fmt.Println(answer)
		}
		return err
	case len(args) == 2 && args[0] == "poll":
		poll(ctx, args[1])
		return nil
	}
	return errors.New("usage: web [get URL | poll URL]")
}

func serve(ctx context.Context) error {
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	server := http.Server{Addr: ":8080", ReadHeaderTimeout: time.Minute}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, name) })
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// get looks the name up and connects anew each time, so that every request tests DNS and the Service.
func get(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return strings.TrimSpace(string(body)), err
}

func poll(ctx context.Context, url string) {
	for range time.Tick(200 * time.Millisecond) {
		began := time.Now().UTC().Format(time.TimeOnly)
		answer, err := get(ctx, url)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			fmt.Println("failed", began, err)
		default:
			fmt.Println("ok", began, answer)
		}
	}
}
