package importer

import (
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"terraform-provider-cargoship/internal/home"
	"terraform-provider-cargoship/internal/inventory"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

// maxInventory bounds what is read of a path that may name anything.
const maxInventory = yamldoc.MaxSize + 1

// badID sets what is wrong apart from the way forward, which is about IDs in general.
func badID(kind *problem.Kind, format string, args ...any) error {
	return problem.List{kind.New(format+"\n\n", args...)}
}

// parseID returns the controller that an ID names, or else the path of its inventory.
func parseID(id string) (controller remote.Endpoint, file string, err error) {
	id = strings.TrimSpace(id)
	malformed := func(why string) (remote.Endpoint, string, error) {
		return remote.Endpoint{}, "", badID(problem.MalformedImportID, "%q is not an import ID: %s.", redact.Text(id), why)
	}
	if scheme, _, isURL := strings.Cut(id, "://"); !isURL {
		if extension := strings.ToLower(filepath.Ext(id)); extension != ".yaml" && extension != ".yml" {
			return malformed("it neither starts with ssh:// nor ends in .yaml or .yml")
		}
		return remote.Endpoint{}, id, nil
	} else if !strings.EqualFold(scheme, "ssh") {
		return malformed("the only scheme is ssh://")
	}
	u, err := url.Parse(id)
	if err != nil {
		return malformed("it does not parse as a URL; a port is a number, and an IPv6 address goes in brackets")
	}
	controller = remote.Endpoint{Address: u.Hostname(), User: u.User.Username()}
	if _, has := u.User.Password(); has {
		return malformed("it holds a password, and credentials come from the provider block")
	}
	if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return malformed("nothing can follow the address and port")
	}
	if strings.Contains(controller.Address, ":") && !strings.HasPrefix(u.Host, "[") {
		return malformed("an IPv6 address goes in brackets")
	}
	if u.Port() != "" {
		if controller.Port, err = strconv.Atoi(u.Port()); err != nil || controller.Port < 1 || controller.Port > 65535 {
			return malformed("a port is from 1 to 65535")
		}
	}
	if err = remote.ValidateAddress(controller.Address); err == nil && controller.User != "" {
		err = remote.ValidateUser(controller.User)
	}
	if err != nil {
		return malformed(err.Error())
	}
	return controller, "", nil
}

// ParseController reads ssh://[user@]address[:port].
func ParseController(text string) (remote.Endpoint, error) {
	controller, file, err := parseID(text)
	if err != nil || file != "" {
		return controller, errors.New("a controller is given as ssh://[user@]address[:port], with no password and an IPv6 address in brackets")
	}
	return controller, nil
}

func readInventory(file string) (*inventory.Inventory, error) {
	if expanded, err := home.Expand(file); err == nil {
		file = expanded
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, badID(problem.InventoryUnreadable, "The inventory cannot be opened: %v. A relative path starts at the root module.", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxInventory))
	if err != nil {
		return nil, badID(problem.InventoryUnreadable, "The inventory cannot be read: %v.", err)
	}
	inv, err := inventory.Parse(data)
	if err != nil {
		return nil, badID(problem.InventoryUnreadable, "%s: %v", file, err)
	}
	return inv, nil
}
