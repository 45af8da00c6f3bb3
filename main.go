// Command terraform-provider-cargoship is an OpenTofu and Terraform provider
// for Kubernetes clusters on your own machines. Run by hand, it offers the
// subcommands that go with it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-cargoship/internal/cli"
	"terraform-provider-cargoship/provider"
)

// The build sets these.
var (
	version = "dev"
	address = "terraform.local/cargoship/cargoship"
)

// heapFloor is allocated and never touched. It keeps the collector from running
// dozens of times while the heap is small, and costs a large one no more than that.
const heapFloor = 12 << 20

func main() { os.Exit(run()) }

func run() int {
	// Both CLIs set this variable for the plugins they start.
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" || len(os.Args) > 1 {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return cli.Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}
	quietenSDK()
	defer runtime.KeepAlive(make([]byte, heapFloor))
	server, ended := provider.Server(version)
	defer ended()
	if err := tf6server.Serve(address, func() tfprotov6.ProviderServer { return server }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// quietenSDK stops the plugin libraries from writing a line for every value of
// every host, unless a log has been asked for. The CLI would only discard them.
func quietenSDK() {
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		_ = os.Setenv("TF_LOG_SDK", "off") // the name is valid
	}
}
