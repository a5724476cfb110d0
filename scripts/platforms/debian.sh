# shellcheck shell=bash
# Unpacks Debian's packages into a folder, for any processor and without touching the system.

# apt_for SUITE ARCHITECTURE ARGUMENT...: apt-get on a system that has nothing installed.
apt_for() {
    local state=${store:?}/apt/$1-$2
    local options=(-qq -o "Dir::State=$state" -o "Dir::State::Status=$state/status" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
        -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Install-Recommends=false
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    if [[ ! -e $state/updated ]]; then
        use_packages debian-archive-keyring
        mkdir -p "$state"/{none,lists/partial,archives/partial}
        touch "$state/status"
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $1 main" \
            > "$state/sources.list"
        apt-get "${options[@]}" update --error-on=any
        touch "$state/updated"
    fi
    apt-get "${options[@]}" "${@:3}"
}

# unpack FOLDER SUITE ARCHITECTURE PACKAGE...: the packages and all that they depend on.
unpack() {
    local folder=$1 archives=$1.debs deb
    [[ -d $folder ]] && return
    rm -rf "$folder.part"
    mkdir -p "$archives/partial" "$folder.part"/usr/{bin,sbin,lib,lib64}
    ln -s usr/{bin,sbin,lib,lib64} "$folder.part"
    apt_for "$2" "$3" -o "Dir::Cache::Archives=$archives" install --yes --download-only "${@:4}"
    for deb in "$archives"/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner -C "$folder.part" \
            --exclude=./usr/share/{doc,man,locale} --exclude='./lib/modules' --exclude='./usr/lib/modules'
    done
    rm -r "$archives"
    mv "$folder.part" "$folder"
}

# unpack_file FILE SUITE ARCHITECTURE PACKAGE PATTERN: one file of a package.
unpack_file() {
    local file=$1 debs=$1.debs
    [[ -f $file ]] && return
    mkdir -p "$debs"
    (cd "$debs" && apt_for "$2" "$3" download "$4")
    dpkg-deb --fsys-tarfile "$debs"/*.deb | tar -xO --wildcards "$5" > "$debs/file"
    mv "$debs/file" "$file"
    rm -r "$debs"
}
