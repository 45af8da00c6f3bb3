package bundle

// The tests are outside the package, since most go through source or build as well.

const (
	CurrentAPIVersion = currentAPIVersion
	OlderAPIVersion   = olderAPIVersion
	ChecksumsName     = checksumsName
	MaxRenderInput    = maxRenderInput
)

var (
	ScanOnce       = scan
	IsHostPath     = isHostPath
	ParseImageName = parseImageName
)

func (n imageName) Lookups() []string { return n.lookups() }

func (o OS) Validate() error { return o.validate() }

func (p *Package) HeldEntry(name string) ([]byte, error) { return p.entries.held(name) }

func (p *Package) StoredSize(digest string) int64 { return p.store.entries[digest].Size }

func Signed(digest string, signature []byte) *Package {
	return &Package{Digest: digest, archived: layout{signatureName: {Data: signature}}}
}
