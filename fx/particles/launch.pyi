# Everything here is for other compiled modules: see launch.pxd.
