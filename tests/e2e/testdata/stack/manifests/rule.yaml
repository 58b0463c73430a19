apiVersion: example.com/v1
kind: Rule
metadata:
  name: hot-gpu
spec:
  summary: GPU {{ $labels.x }} is at {{ $value | printf "%.1f" }}, or <no value>
