apiVersion: v2
name: gpu-agent
version: 0.1.0
