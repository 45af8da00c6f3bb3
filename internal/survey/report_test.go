package survey

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// probed runs a call of the probe in a directory that holds the files.
func probed(t *testing.T, files map[string]string, call string) sections {
	t.Helper()
	cmd := exec.Command("sh", "-c", Library+"\nmark=@; "+call+"; send_files")
	cmd.Dir = t.TempDir()
	for name, body := range files {
		must(t, os.WriteFile(filepath.Join(cmd.Dir, name), []byte(body), 0o600))
	}
	out, err := cmd.Output()
	must(t, err)
	return framed(t, string(out))
}

func TestWhatAHostIsExpectedToHaveIsCompared(t *testing.T) {
	files := map[string]string{
		"kept": "a\nb\n", "same": "a\nb\n", "unended": "a\nb", "longer": "0\na\nb\nc\n", "split": "a\n0\nb\n", "empty": "",
		"range": "1024\t65000\n", "blank": "\n", "slanted": `a\tb` + "\n",
	}
	for expectation, holds := range map[string]bool{
		"copy same kept": true, "copy unended kept": true, "copy gone empty": true,
		"copy longer kept": false, "copy gone kept": false, "copy same gone": false,
		"part longer kept": true, "part unended kept": true, "part split kept": false, "part gone kept": false,
		"value key range '1024\t65000'": true, "value key same a": true, "value key blank ''": true, `value key slanted 'a\tb'`: true,
		"value key range 1024": false, "value key gone 1": false, "value key gone ''": false,
	} {
		report := parseReports(probed(t, files, "section task x; echo said; expect_"+expectation))["x"]
		if (len(report.Drift) == 0) != holds || report.Text != "said\n" {
			t.Errorf("%s: got %+v", expectation, report)
		}
	}
}

func TestAKeyBesideACertificateIsLeftOut(t *testing.T) {
	const certificate, key = "-----BEGIN CERTIFICATE-----\nY2E=\n-----END CERTIFICATE-----\n", "-----BEGIN EC PRIVATE KEY-----\na2V5\n-----END EC PRIVATE KEY-----\n"
	s := probed(t, map[string]string{"ca.crt": key + certificate, "kubelet.pem": certificate + key},
		"ca_file=ca.crt kubelet_certificate=kubelet.pem; probe_certificates")
	if ca, sent := parseEngine(s, nil).CA, string(s.file("kubelet.pem")); ca != certificate || sent != certificate {
		t.Errorf("the authority is %q, and the host sent %q for its kubelet", ca, sent)
	}
}
