ecsnap_test(web web_test.cpp)
