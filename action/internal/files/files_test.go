package files

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// readJobs returns the text of each job by name, and every error.
func readJobs(t *testing.T, path string, stdin io.Reader) (map[string]string, error) {
	t.Helper()
	jobs, err := ListJobs(path, stdin)
	errs := []error{err}
	logs := map[string]string{}
	for _, job := range jobs {
		logs[job.Name], err = readAndClose(job.Log(t.Context()))
		errs = append(errs, err)
	}
	return logs, errors.Join(errs...)
}

func assertLogs(t *testing.T, got map[string]string, err error, expected map[string]string) {
	t.Helper()
	if diff := cmp.Diff(expected, got); diff != "" || err != nil {
		t.Errorf("got error %v and logs (-expected +got):\n%s", err, diff)
	}
}

func TestSingleLogIsReadFromFileAndStdin(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                      "error: x\n",
		"empty":                      "",
		"UTF-16":                     "\xff\xfee\x00r\x00r\x00",
		"UTF-16 without a mark":      "e\x00r\x00r\x00",
		"Latin-1":                    "\xe9chec \xe0 l'\xe9tape\n",
		"zlib signature":             "80 tests ran\n",
		"bitmap signature":           "BM_sort failed\n",
		"a NUL byte":                 "a.go\x00error: the build has failed\n",
		"binary output after text":   strings.Repeat("text\n", 200) + strings.Repeat(pngImage, 200),
		"longer than a format probe": strings.Repeat("line\n", headerSize),
	} {
		inputs := map[string]string{"": text, ".gz.gz": gzipText(gzipText(text))}
		for _, compression := range compressions {
			inputs[compression.Extension()] = compressText(compression, text)
		}
		for extension, input := range inputs {
			t.Run(name+extension, func(t *testing.T) {
				path := writeFile(t, input)
				got, err := readJobs(t, path, nil)
				assertLogs(t, got, err, map[string]string{path: text})
				got, err = readJobs(t, "-", strings.NewReader(input))
				assertLogs(t, got, err, map[string]string{"stdin": text})
			})
		}
	}
}

func TestPipeIsReadOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	must(writer.WriteString(gzipText("x")))
	writer.Close()
	path := fmt.Sprintf("/dev/fd/%d", reader.Fd())
	job := must(ListJobs(path, nil))[0]
	if got, err := readAndClose(job.Log(t.Context())); got != "x" || err != nil {
		t.Errorf("got %q and error %v, expected %q", got, err, "x")
	}
	_, err = job.Log(t.Context())
	assertErrorContains(t, err, "can be read only once")
}

func TestArchiveGivesEveryLog(t *testing.T) {
	a := member{"a.log", "A"}
	b := member{"b.log", "B"}
	inputs := map[string]string{
		"zip":        createZip(a, b),
		"zip.gz":     gzipText(createZip(a, b)),
		"tar":        createTar(a, b),
		"zip in tar": createTar(a, member{"inner.zip", createZip(b)}),
		"tar in zip": createZip(member{"inner.tgz", gzipText(createTar(a))}, member{"b.log", gzipText("B")}),
	}
	for _, compression := range compressions {
		inputs["tar"+compression.Extension()] = compressText(compression, createTar(a, b))
	}
	expected := map[string]string{"a.log": "A", "b.log": "B"}
	for name, input := range inputs {
		t.Run(name, func(t *testing.T) {
			got, err := readJobs(t, writeFile(t, input), nil)
			assertLogs(t, got, err, expected)
			got, err = readJobs(t, "-", strings.NewReader(input))
			assertLogs(t, got, err, expected)
		})
	}
}

func TestArchiveLayouts(t *testing.T) {
	for _, test := range []struct {
		name     string
		paths    []string
		expected map[string]string
	}{
		{
			"whole job and steps",
			[]string{"0_test (3).txt", "test (3)/1_Set up job.txt", "test (3)/2_Run.txt", "test (3)/system.txt"},
			map[string]string{"test (3)": "0_test (3).txt;"},
		},
		{
			"steps only",
			[]string{"b/10_Post.txt", "b/2_Run.txt", "b/1_Set up job.txt", "b/system.txt"},
			map[string]string{"b": "b/1_Set up job.txt;b/2_Run.txt;b/10_Post.txt;"},
		},
		{
			"repacked on macOS",
			[]string{"logs/0_a.txt", "logs/a/system.txt", "logs/1_b.txt", "__MACOSX/logs/._0_a.txt", "logs/.DS_Store"},
			map[string]string{"a": "logs/0_a.txt;", "b": "logs/1_b.txt;"},
		},
		{
			"equal file names",
			[]string{"linux/ci.log", "macos/ci.log"},
			map[string]string{"linux/ci.log": "linux/ci.log;", "macos/ci.log": "macos/ci.log;"},
		},
		{
			"not a GitHub run",
			[]string{"logs/system.txt", "logs/.build.log"},
			map[string]string{"system": "logs/system.txt;", ".build.log": "logs/.build.log;"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var members []member
			for _, path := range test.paths {
				members = append(members, member{path, path + ";"})
			}
			got, err := readJobs(t, writeFile(t, createZip(members...)), nil)
			assertLogs(t, got, err, test.expected)
		})
	}
}

// Standard input cannot be read twice, so this also shows that an archive is read in one pass.
func TestLargeArchiveIsReadInOnePass(t *testing.T) {
	var members []member
	expected := map[string]string{}
	for i := range 2000 {
		name := fmt.Sprintf("job-%d.log", i)
		members = append(members, member{name, fmt.Sprint("error ", i)})
		expected[name] = fmt.Sprint("error ", i)
	}
	temporaryDirectory := t.TempDir()
	t.Setenv("TMPDIR", temporaryDirectory)
	got, err := readJobs(t, "-", strings.NewReader(gzipText(createTar(members...))))
	assertLogs(t, got, err, expected)
	if remaining := must(os.ReadDir(temporaryDirectory)); len(remaining) > 0 {
		t.Errorf("got temporary files %v, expected none", remaining)
	}
}

func TestInvalidInputGivesError(t *testing.T) {
	log := member{"a.log", strings.Repeat("text\n", 400)}
	badChecksum := []byte(gzipText(createTar(log)))
	badChecksum[len(badChecksum)-6] ^= 1
	for _, test := range []struct{ name, input, expected string }{
		{"image", pngImage, "binary data"},
		{"compressed image", gzipText(pngImage), "binary data"},
		{"zeros", strings.Repeat("\x00", 2000), "binary data"},
		{"7z", "7z\xbc\xaf\x27\x1c\x00\x04", "format .7z is not supported"},
		{"RAR", "Rar!\x1a\x07\x01\x00", "format .rar is not supported"},
		{"encrypted ZIP", createRawZip(zip.FileHeader{Name: "a.log", Flags: 1}), "encrypted"},
		{"unknown ZIP method", createRawZip(zip.FileHeader{Name: "a.log", Method: 9}), "unsupported compression"},
		{"truncated ZIP", createZip(log)[:40], ".zip data is truncated or corrupt"},
		{"ZIP checksum", createRawZip(zip.FileHeader{Name: "a.log", CRC32: 1}), ".zip data is truncated or corrupt"},
		{"truncated tar", createTar(log)[:1000], ".tar data is truncated or corrupt"},
		{"checksum after the archive", string(badChecksum), ".gz data is truncated or corrupt"},
		{"no files", createZip(member{"logs/", ""}), "contains no log"},
		{"declared size", createRawZip(zip.FileHeader{Name: "a.log", UncompressedSize64: 3 << 30}), "limit of 2 GiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := readJobs(t, writeFile(t, test.input), nil)
			assertErrorContains(t, err, test.expected)
			if errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("got retryable error %v, expected a permanent one", err)
			}
		})
	}
}

func TestEveryTruncationGivesError(t *testing.T) {
	const maxSignatureSize = 6
	text := strings.Repeat("error: something failed\n", 40)
	for _, compression := range compressions {
		for _, content := range []string{text, createTar(member{"a.log", text})} {
			input := compressText(compression, content)
			for size := maxSignatureSize; size < len(input); size++ {
				if _, err := readJobs(t, "-", strings.NewReader(input[:size])); err == nil {
					t.Errorf("%s, %d of %d bytes: got no error, expected one", compression.Extension(), size, len(input))
				}
			}
		}
	}
}

func TestInvalidMemberDoesNotHideOthers(t *testing.T) {
	input := createTar(member{"a.png", pngImage}, member{"b.zip", "PK\x03\x04"}, member{"c.log", "C"})
	got, err := readJobs(t, writeFile(t, input), nil)
	assertErrorContains(t, err, "binary data")
	assertErrorContains(t, err, ".zip data is truncated or corrupt")
	if got["c.log"] != "C" {
		t.Errorf("got logs %q, expected c.log among them", got)
	}
}

func TestOpenerRequiresOneLog(t *testing.T) {
	oneLog := createTar(member{"a.log", "A"}, member{"a.png", pngImage})
	if got, err := readAndClose(NewOpener(writeFile(t, oneLog))(t.Context())); got != "A" || err != nil {
		t.Errorf("got %q and error %v, expected %q", got, err, "A")
	}
	twoLogs := createTar(member{"a.log", "A"}, member{"b.log", "B"})
	_, err := NewOpener(writeFile(t, twoLogs))(t.Context())
	assertErrorContains(t, err, "contains 2 logs, expected one")
}
