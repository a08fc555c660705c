# Installers for the clients.sh files. Each set of packages gets a folder of its own in the cache,
# named after its pins, so a changed pin installs afresh.

cache=${PGFLAT_CLIENTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pgflat-clients}

fail() {
	echo "$*" >&2
	exit 1
}

# cached INSTALLER PACKAGE... sets $installed to the folder that INSTALLER FOLDER PACKAGE... filled.
cached() {
	installed=$cache/${1#install_}-$(cksum <<<"${*:2}" | cut -d' ' -f1)
	[[ ! -e $installed/.complete ]] || return 0
	echo "installing ${*:2}"
	mkdir -p "$cache"
	rm -rf "$installed"
	"$1" "$installed" "${@:2}"
	touch "$installed/.complete"
}

install_conda() {
	command -v micromamba >/dev/null || fail "micromamba is not on the PATH; it installs the clients from conda-forge"
	micromamba create --yes --no-pyc --prefix "$1" --channel conda-forge "${@:2}"
}

install_npm() {
	command -v npm >/dev/null || fail "npm is not on the PATH; the Node clients need Node 20.19 or later"
	npm install --prefix "$1" --loglevel error --no-audit --no-fund --ignore-scripts --legacy-peer-deps "${@:2}"
}

# use_conda NAME=VERSION... puts the packages' programs on the PATH.
use_conda() {
	cached install_conda "$@"
	PATH=$installed/bin:$PATH
}

# use_npm NAME@VERSION... moves to a copy of the current folder in which the packages can be imported.
use_npm() {
	cached install_npm "$@"
	cp -R . "$scratch"
	cd "$scratch"
	ln -s "$installed/node_modules" .
	PATH=$installed/node_modules/.bin:$PATH
}

# use_apt NAME... installs those of Debian's packages that are missing, which takes root.
use_apt() {
	dpkg -s "$@" >/dev/null 2>&1 && return
	apt-get update -qq
	apt-get install -qq --no-install-recommends "$@"
}
