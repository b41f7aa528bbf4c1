"""Labels of whole images: the classic attribute agreement analysis, and Krippendorff's alpha."""
