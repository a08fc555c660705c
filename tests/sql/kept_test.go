package sql_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

const keptScript, keptFolder = "testdata/stored.test", "testdata/stored.zip"

var refresh = flag.Bool("refresh", false, "rewrite "+keptFolder+", which only a new format version calls for")

func TestAKeptFolderStillReadsTheSame(t *testing.T) {
	text, err := os.ReadFile(keptScript)
	require.NoError(t, err)
	var changes, queries []*testCase
	for _, tc := range parseFile(string(text)) {
		if onlyReads.MatchString(tc.sql) {
			queries = append(queries, tc)
		} else {
			changes = append(changes, tc)
		}
	}
	if *refresh {
		keepFolder(t, changes)
	}
	archive, err := zip.OpenReader(keptFolder)
	require.NoError(t, err)
	defer archive.Close()
	folder := simulated.New()
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)
		require.NoError(t, disk.Replace(folder, file.Name, data))
	}
	c, stop := serveFrom(t, folder)
	defer stop()
	check(t, keptScript, c, queries)
}

// keepFolder leaves the server running while it copies, so that the log is part of the folder.
func keepFolder(t *testing.T, changes []*testCase) {
	folder := simulated.New()
	c, stop := serveFrom(t, folder)
	defer stop()
	check(t, keptScript, c, changes)
	folder = folder.AfterPowerCut(rand.New(rand.NewPCG(1, 1)))
	names, err := folder.List()
	require.NoError(t, err)
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		data, err := folder.Read(name)
		require.NoError(t, err)
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, err = file.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(keptFolder, buffer.Bytes(), 0o644))
}
