#!/bin/sh
# Double-click on macOS. On Linux, choose "Run as a program" or "Run in terminal".
for python in python3 python3.14 python3.13 python3.12 python3.11 python3; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
"$python" "$(dirname "$0")/launch.py" "$@" && exit
status=$?
# Keep the message on screen: the terminal may close with this script.
if [ $# -eq 0 ] && [ -t 0 ]; then
    printf 'Press Enter to close. '
    read -r _
fi
exit $status
