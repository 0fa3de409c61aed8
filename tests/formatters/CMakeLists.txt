ecsnap_test(formatters described_test.cpp hand_written_test.cpp)
