"""Settings for grading the labs. Copy this file into nbgrader's course folder."""

c = get_config()  # noqa: F821

# A student who deletes a check is still marked by it.
c.OverwriteCells.add_missing_cells = True
# With the sliders' state stored, the feedback would show no figure in their place.
c.Execute.store_widget_state = False
# A check stops an endless loop by itself, but training or importing torch can be slow.
c.Execute.timeout = 60
