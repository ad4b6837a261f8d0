package oauth

import (
	"crypto"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// assertion signs the JWT of RFC 7523 that stands in for a client secret.
func (c *Config) assertion(issuer string) (string, error) {
	key, method := parseKey([]byte(c.PrivateKey))
	if method == nil {
		return "", lasting("private_key must be an unencrypted RSA, ECDSA or Ed25519 key in PEM form")
	}
	now := time.Now()
	claims := jwt.RegisteredClaims{
		Issuer:    c.ClientID,
		Subject:   c.ClientID,
		Audience:  jwt.ClaimStrings{issuer},
		ID:        rand.Text(),
		IssuedAt:  jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}
	signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
	c.Secrets.Add(signed, "${oauth:assertion}")
	return signed, err
}

// parseKey returns a key and its algorithm, which is nil if the key cannot be used.
func parseKey(pem []byte) (crypto.PrivateKey, jwt.SigningMethod) {
	if key, err := jwt.ParseECPrivateKeyFromPEM(pem); err == nil {
		bits := min(key.Params().BitSize, 512) // P-521 signs as ES512
		return key, jwt.GetSigningMethod("ES" + strconv.Itoa(bits))
	}
	if key, err := jwt.ParseRSAPrivateKeyFromPEM(pem); err == nil {
		return key, jwt.SigningMethodRS256
	}
	if key, err := jwt.ParseEdPrivateKeyFromPEM(pem); err == nil {
		return key, jwt.SigningMethodEdDSA
	}
	return nil, nil
}
