#pragma once

#include "runner/runner.hpp"
