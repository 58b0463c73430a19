name: diff
version: 3.13.0
usage: a stand-in for helm-diff
command: bash $HELM_PLUGIN_DIR/diff.sh
