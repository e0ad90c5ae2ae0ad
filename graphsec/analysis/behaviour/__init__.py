"""Account behaviour: features, clustering, outlier detection and change-point detection."""
