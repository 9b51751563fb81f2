me@host:~$ cat <<EOF
name: {{ .Values.name }}
size: “${SIZE}”
EOF
