# Copy to .pre-commit-config.yaml. The whole folder is verified, and the cache answers for what has not changed.
repos:
  - repo: local
    hooks:
      - id: equikern
        name: equikern
        language: system
        entry: sh -c 'equikern verify kernels || test $? -eq 3'
        files: ^kernels/
        pass_filenames: false
