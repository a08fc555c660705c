module github.com/pgflat/pgflat

go 1.26
