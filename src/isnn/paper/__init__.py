"""From records to the report: study.py makes the frames, and each file of experiments/ its table, figure and claims."""
