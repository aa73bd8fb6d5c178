"""What every frontend produces: kernels, tensor expressions and contracts."""
