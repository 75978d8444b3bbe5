#!/bin/sh
# Double-click on macOS. On Linux, choose "Run as a program" or "Run in terminal".
# Any Python 3 will do here: launch.py looks for 3.15.
folder=$(dirname "$0")
if python=$(command -v python3.15) && "$python" -c '' 2>/dev/null || python=$(command -v python3); then
    "$python" "$folder/launch.py" "$@" && exit
else
    case ${LC_ALL:-${LC_MESSAGES:-$LANG}} in zh*) spoken=zh_CN ;; *) spoken=en ;; esac
    cat "$folder/launcher/get_python.$spoken.txt" >&2
    false
fi
status=$?
# Keep the message on screen: the terminal may close with this script.
if [ $# -eq 0 ] && [ -t 0 ]; then
    printf 'Press Enter to close. '
    read -r _
fi
exit $status
