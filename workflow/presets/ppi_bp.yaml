# Every experiment, on PPI-BP alone, sized for a few CPU cores.
datasets: [ppi_bp]
patience: 300
