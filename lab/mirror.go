package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// CLIConfig writes a file for TF_CLI_CONFIG_FILE under which `tofu init` installs the provider binary at that path
// as terraform.local/cargoship/cargoship, and asks no registry. It returns the file's path.
func (l *Lab) CLIConfig(provider string) (string, error) {
	mirror := filepath.Join(l.dir, "mirror")
	if err := Mirror(mirror, provider); err != nil {
		return "", err
	}
	config := fmt.Sprintf("disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	path := filepath.Join(l.dir, "cli.tfrc")
	if err := os.WriteFile(path, []byte(config), 0o644); err != nil {
		return "", fmt.Errorf("writing the CLI configuration: %w", err)
	}
	return path, nil
}

// Mirror makes dir a filesystem mirror that holds the provider binary at that path, and nothing else.
func Mirror(dir, provider string) error {
	provider, err := filepath.Abs(provider)
	if err != nil {
		return fmt.Errorf("locating the provider: %w", err)
	}
	platform := filepath.Join(dir, "terraform.local/cargoship/cargoship/0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.RemoveAll(dir); err != nil {
		return fmt.Errorf("clearing the provider mirror: %w", err)
	}
	if err := os.MkdirAll(platform, 0o755); err != nil {
		return fmt.Errorf("creating the provider mirror: %w", err)
	}
	if err := os.Symlink(provider, filepath.Join(platform, "terraform-provider-cargoship")); err != nil {
		return fmt.Errorf("filling the provider mirror: %w", err)
	}
	return nil
}
