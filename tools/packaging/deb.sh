#!/usr/bin/env bash
# Builds target/corpusd_VERSION_ARCH.deb. Usage: tools/packaging/deb.sh [BINARY]; without one it builds the release.
set -euo pipefail
binary=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
if [ -z "$binary" ]; then
    cargo build --release --locked
    binary=target/release/corpusd
fi
version=$("$binary" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
libc=$(objdump -T "$binary" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -1)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
umask 022
chmod 755 "$root"

install -Ds "$binary" "$root/usr/bin/corpusd"
install -Dm644 tools/packaging/corpusd.service "$root/lib/systemd/system/corpusd.service"
install -Dm644 tools/packaging/nginx.conf "$root/usr/share/corpusd/nginx.conf"
install -Dm644 docs/notices.txt "$root/usr/share/doc/corpusd/copyright"
install -m644 README.md CHANGELOG.md docs/*.md "$root/usr/share/doc/corpusd/"
mkdir -p "$root"/{DEBIAN,usr/share/{corpusd,man/man1,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}}
sed 's/^#backup = ""$/backup = "30 2 * * *"/' tools/packaging/corpusd.toml >"$root/usr/share/corpusd/corpusd.toml"
"$binary" man "$root/usr/share/man/man1" 2>/dev/null
gzip -9n "$root"/usr/share/man/man1/*
"$binary" completions bash >"$root/usr/share/bash-completion/completions/corpusd"
"$binary" completions zsh >"$root/usr/share/zsh/vendor-completions/_corpusd"
"$binary" completions fish >"$root/usr/share/fish/vendor_completions.d/corpusd.fish"

install tools/packaging/{postinst,prerm} "$root/DEBIAN/"
cat >"$root/DEBIAN/control" <<CONTROL
Package: corpusd
Version: $version
Architecture: $architecture
Maintainer: corpusd <root@localhost>
Section: text
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: libc6 (>= $libc), libgcc-s1, passwd, tzdata
Recommends: tesseract-ocr, ghostscript
Suggests: libreoffice-writer, libheif-examples
Description: finds reused text
 It indexes an archive of documents, and checks submissions against it.
CONTROL
mkdir -p target
dpkg-deb --root-owner-group -Zgzip --build "$root" "target/corpusd_${version}_$architecture.deb"
