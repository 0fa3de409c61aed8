#pragma once

/// The release. The build reads it from here.
#define ECSNAP_VERSION "1.1.0"
