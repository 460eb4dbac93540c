cdef int team_size(int most, double microseconds) noexcept
